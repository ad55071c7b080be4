# Both link the core statically, so that each installed file stands alone.

gegl_dep = dependency('gegl-0.4', version: '>= 0.4.42', include_type: 'system',
                      required: get_option('gegl'))
if gegl_dep.found()
  shared_module('flashgrain-camera-noise', 'operation.c', 'operation-properties.c',
    name_prefix: '',
    dependencies: [flashgrain_static_dep, gegl_dep],
    gnu_symbol_visibility: 'hidden',
    link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
    install: true,
    install_dir: get_option('libdir') / 'gegl-0.4',
    install_tag: 'gimp',
  )
endif

gimp_dep = dependency('gimpui-3.0', include_type: 'system', required: get_option('gimp'))
if gimp_dep.found()
  executable('flashgrain',
    'comparison.c',
    'denoise-dialog.c',
    'denoise-job.c',
    'denoise.c',
    'exif-noise.c',
    'flash-guess.c',
    'flash.c',
    'layer-combo.c',
    'layers.c',
    'main.c',
    'match.c',
    'noise-filter.c',
    'pixels.c',
    'preview.c',
    dependencies: [flashgrain_static_dep, gimp_dep, math_dep,
                   dependency('gexiv2', include_type: 'system')],
    install: true,
    install_dir: get_option('libdir') / 'gimp/3.0/plug-ins/flashgrain',
    install_tag: 'gimp',
  )
endif

# The baselines of tests/bench/gimp_timing.py, which builds them.
if gegl_dep.found() and gimp_dep.found()
  bench = meson.project_source_root() / 'tests/bench'
  shared_module('bench-copy', bench / 'gimp-copy-operation.c', name_prefix: '',
    dependencies: gegl_dep, build_by_default: false)
  executable('bench-copy', bench / 'gimp-copy-plug-in.c',
    dependencies: gimp_dep, build_by_default: false)
endif
