core_sources += files('features.c', 'stream.c')
kernel_sources += files('../kernels/fit.c', '../kernels/frame.c')
