if not get_option('tests')
  subdir_done()
endif

foreach part : ['weights', 'core', 'denoise', 'noise', 'bench']
  if fs.exists(part / 'meson.build')
    subdir(part)
  endif
endforeach
