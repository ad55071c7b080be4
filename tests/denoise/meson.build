programs = {}
foreach name : ['align', 'kernels', 'render']
  programs += {name: executable('denoise-@0@-test'.format(name), name + '-test.c', 'picture.c',
    dependencies: flashgrain_static_dep)}
endforeach
emulated = executable('denoise-kernels-emulated-test', 'kernels-test.c', 'picture.c',
  dependencies: flashgrain_emulated_dep, build_by_default: false)

options = {'protocol': 'tap', 'timeout': 600}
test('denoise-align', programs['align'], suite: 'threads', kwargs: options)
test('denoise-kernels', programs['kernels'], kwargs: options)
test('denoise-kernels-emulated', emulated, suite: 'heavy', kwargs: options)
test('denoise-render', programs['render'], args: ['-p', '/small'], suite: 'threads', kwargs: options)
test('denoise-regions', programs['render'], args: ['-p', '/large'], kwargs: options)
