core_sources += files(
  '../kernels/blas.c', 'align.c', 'features.c', 'matching.c', 'model.c', 'motion.c', 'network.c',
  'placement.c', 'plan.c', 'pyramid.c', 'render.c', 'shrink.c', 'stream.c', 'warp.c',
)
kernel_sources += files(
  '../kernels/combine.c', '../kernels/finish.c', '../kernels/fit.c', '../kernels/frame.c',
  '../kernels/product.c', '../kernels/resample.c', '../kernels/veto.c', '../kernels/winograd.c',
)
