wanted = get_option('darktable')
if wanted.disabled()
  subdir_done()
endif
install_data('flashgrain.lua', install_dir: get_option('datadir') / 'flashgrain',
  install_tag: 'darktable')

source = get_option('darktable_source')
if wanted.require(source != '', error_message: 'Set darktable_source').disabled()
  subdir_done()
endif

version = fs.read(source / 'src/version_gen.c').split('darktable_package_version[] = "')[1].split('"')[0]
about = run_command('darktable', '--version', check: false).stdout().split()
assert(version in about, 'darktable_source holds @0@, which is not the installed darktable'.format(version))
release = version.split('.')
host_args = [
  '-DFG_DARKTABLE_VERSION="@0@"'.format(version),
  '-DFG_DARKTABLE_RELEASE=@0@'.format(release[0].to_int() * 100 + release[1].to_int()),
  '-D_XOPEN_SOURCE=700', '-D_RELEASE', '-DHAVE_CONFIG_H', '-UGETTEXT_PACKAGE',
  # darktable dictates the callbacks' signatures, and generates the introspection tables.
  '-Wno-unused-parameter', '-Wno-missing-field-initializers',
]
# These features change the layout of darktable's structs.
features = ''.join(about)
foreach feature, macro : {'OpenCL': 'HAVE_OPENCL', 'Lua': 'USE_LUA'}
  if features.contains(feature + '->ENABLED')
    host_args += '-D' + macro
  endif
endforeach

# The modules use none of the values that darktable's own build puts into this header.
config = configuration_data()
foreach word : fs.read(source / 'src/config.cmake.h').split('@')
  if word != '' and word == word.underscorify()
    config.set(word, word.startswith('HAVE_') or word.startswith('WANTED_') ? 1 : '')
  endif
endforeach
configure_file(input: source / 'src/config.cmake.h', output: 'config.h', format: 'cmake@',
  configuration: config)

darktable_dependencies = [flashgrain_static_dep]
foreach package : ['gtk+-3.0', 'lcms2', 'sqlite3']
  darktable_dependencies += dependency(package, include_type: 'system')
endforeach
# Only darktable's headers need these.
foreach package : ['librsvg-2.0', 'lua5.4']
  headers = dependency(package, include_type: 'system')
  darktable_dependencies += headers.partial_dependency(compile_args: true, includes: true)
endforeach
darktable_dep = declare_dependency(
  compile_args: host_args,
  dependencies: darktable_dependencies,
  include_directories: [
    include_directories('.'),
    include_directories(source / 'src', source / 'src/external', source / 'src/external/OpenCL',
      source / 'src/external/LuaAutoC', is_system: true),
  ],
)

shared = static_library('darktable-shared',
  'chooser.c', 'frame.c', 'keeper.c', 'library.c', 'module.c', 'order.c', 'pixels.c', 'tabs.c',
  dependencies: darktable_dep, gnu_symbol_visibility: 'hidden', pic: true)

modules = {
  'cameranoise': files('cameranoise/gui.c', 'cameranoise/match.c', 'cameranoise/process.c'),
  'flashdenoise': files('flashdenoise/choice.c', 'flashdenoise/gui.c', 'flashdenoise/pair.c',
    'flashdenoise/process.c'),
}
foreach operation, sources : modules
  introspection = custom_target(input: operation / 'params.h', output: operation + '-introspection.c',
    command: [find_program('perl'), source / 'tools/introspection/parser.pl', source / 'src/',
      meson.current_source_dir() / operation / 'params.h', '@OUTPUT@'])
  shared_module(operation, sources, introspection,
    dependencies: [darktable_dep, operation == 'flashdenoise' ? dependency('libexif') : []],
    link_whole: shared, gnu_symbol_visibility: 'hidden',
    install: true, install_dir: get_option('libdir') / 'darktable/plugins', install_tag: 'darktable')
endforeach
