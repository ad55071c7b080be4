core_sources += files('colour.c')
kernel_sources += files('code-kernels.c', 'colour-kernels.c')
