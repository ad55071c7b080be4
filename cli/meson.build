cli_dependencies = [math_dep, dependency('intl')]
foreach name, version : {'vips': '8.14', 'gexiv2': '0.14', 'lcms2': '2.14', 'libjpeg': '0'}
  cli_dependencies += dependency(name, version: '>= ' + version, required: get_option('cli'),
    include_type: 'system')
  if not cli_dependencies[-1].found()
    subdir_done()
  endif
endforeach

# Linked statically, so that it starts sooner and runs from any prefix.
executable('flashgrain',
  'batch.c', 'csv.c', 'denoise.c', 'draw.c', 'files.c', 'main.c', 'match.c', 'noise.c',
  'options.c', 'pair-list.c', 'pairs.c', 'paths.c', 'report.c', 'task.c',
  'image/colour.c', 'image/curve.c', 'image/encode.c', 'image/exif.c', 'image/formats.c',
  'image/input.c', 'image/output.c', 'image/raster.c',
  c_args: '-D_GNU_SOURCE',
  dependencies: [flashgrain_static_dep, cli_dependencies],
  install: true,
  install_tag: 'command',
)
install_man('flashgrain.1')
install_data('completion.bash', rename: 'flashgrain', install_tag: 'command',
  install_dir: get_option('datadir') / 'bash-completion/completions')
