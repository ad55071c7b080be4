core_sources += files('cameras.c', 'coupling.c', 'filter.c', 'flow.c', 'plan.c', 'profile.c',
  'settings.c', 'match/blocks.c', 'match/levels.c', 'match/matcher.c', 'match/measure.c',
  'match/spectrum.c', 'match/square.c', 'match/texture.c')
kernel_sources += files('curve-kernels.c', 'sample-kernels.c', 'match/square-kernels.c')
