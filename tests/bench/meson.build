executable('kernel-timing', 'kernel-timing.c', dependencies: flashgrain_static_dep,
  build_by_default: false)
executable('library-timing', 'library-timing.c', build_by_default: false, dependencies: [
  flashgrain_dep,
  dependency('gegl-0.4', required: false, disabler: true),
  dependency('vips', required: false, disabler: true),
])
