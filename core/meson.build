core_include = include_directories('.')
core_dependencies = [glib_dep, json_dep, math_dep, dependency('gmodule-no-export-2.0'), dependency('intl')]
core_sources = files('arena.c', 'buffer.c', 'common.c', 'kernels/isa.c', 'parallel.c', 'weights.c')
core_sources += builtin_models
# Each of these is compiled once for each instruction set.
kernel_sources = []

foreach part : ['colour', 'denoise', 'noise']
  if fs.exists(part / 'meson.build')
    subdir(part)
  endif
endforeach

core_args = ['-fno-math-errno', '-ffp-contract=fast']
isa_args = {'1': [], '4': []}
if host_machine.cpu_family() == 'x86_64'
  core_args += '-DFG_HAVE_X86_BUILDS'
  isa_args += {
    '8': ['-mavx2', '-mfma'],
    '16': ['-mavx512f', '-mavx512dq', '-mavx512bw', '-mavx512vl', '-mfma'],
  }
endif

# The emulated library runs the AVX builds on any processor, through SIMDe, for the tests.
core_libraries = {}
foreach flavour : ['native', 'emulated']
  native = flavour == 'native'
  common = {
    'dependencies': core_dependencies,
    'gnu_symbol_visibility': 'hidden',
    'pic': true,
    'build_by_default': native,
  }
  flavour_args = core_args + (native ? [] : ['-DFG_EMULATED', '-Wno-psabi', '-O1'])
  builds = []
  foreach lanes, args : isa_args
    builds += static_library('kernels-@0@-@1@'.format(flavour, lanes), kernel_sources,
      c_args: flavour_args + ['-DFG_LANES=' + lanes] + (native ? args : []), kwargs: common)
  endforeach
  core_libraries += {flavour: static_library('core-' + flavour, core_sources,
    c_args: flavour_args, link_whole: builds, kwargs: common)}
endforeach

libflashgrain = shared_library('flashgrain', link_whole: core_libraries['native'],
  dependencies: core_dependencies, version: meson.project_version(), install: true)
install_headers('flashgrain.h')
import('pkgconfig').generate(libflashgrain, requires: 'glib-2.0',
  description: 'Camera noise and flash-guided denoising')

flashgrain_dep = declare_dependency(link_with: libflashgrain, dependencies: glib_dep,
  include_directories: core_include)
internals = {
  'dependencies': core_dependencies,
  'include_directories': core_include,
  'compile_args': core_args,
}
flashgrain_static_dep = declare_dependency(link_with: core_libraries['native'], kwargs: internals)
flashgrain_emulated_dep = declare_dependency(link_with: core_libraries['emulated'], kwargs: internals)

if get_option('tests')
  shared_library('flashgrain-train', '../models/train/bridge.c', '../models/train/convolution.c',
    '../models/train/products.c', c_args: core_args + '-fno-trapping-math',
    link_whole: core_libraries['native'], dependencies: core_dependencies)
endif
