core_sources += files('colour.c')
kernel_sources += files('colour-kernels.c')
