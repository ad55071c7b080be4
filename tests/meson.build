if not get_option('tests')
  subdir_done()
endif

# Without libFuzzer, a fuzzer runs once on each file of its corpus.
if get_option('fuzzing')
  fuzzer_dep = declare_dependency(link_args: '-fsanitize=fuzzer')
else
  fuzzer_dep = declare_dependency(sources: files('support/replay-corpus.c'))
endif

foreach part : ['weights', 'colour', 'library', 'core', 'denoise', 'noise', 'bench']
  if fs.exists(part / 'meson.build')
    subdir(part)
  endif
endforeach
