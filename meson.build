project('flashgrain', 'c',
  version: '1.0.0',
  license: ['LGPL-3.0-or-later', 'GPL-3.0-or-later', 'CC-BY-4.0'],
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'optimization=3', 'debug=false', 'warning_level=2'],
)

cc = meson.get_compiler('c')
fs = import('fs')
locale_dir = get_option('prefix') / get_option('localedir')

add_project_arguments(
  '-DGETTEXT_PACKAGE="flashgrain"',
  '-DFLASHGRAIN_LOCALE_DIR="@0@"'.format(locale_dir),
  '-DFLASHGRAIN_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)
if get_option('fuzzing')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif
# GEGL and darktable unload modules, but the types that json-glib registers
# and GLib's static quarks must outlive that.
add_project_link_arguments(cc.get_supported_link_arguments('-Wl,-z,nodelete'), language: 'c')

glib_dep = dependency('glib-2.0', version: '>= 2.74')
json_dep = dependency('json-glib-1.0')
math_dep = cc.find_library('m', required: false)

subdir('models')
foreach part : ['core', 'cli', 'plugin-gimp', 'plugin-darktable', 'po', 'tests']
  if fs.exists(part / 'meson.build')
    subdir(part)
  endif
endforeach
