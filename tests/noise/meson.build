noise_support = files('support.c')
noise_env = {'G_TEST_SRCDIR': meson.current_source_dir()}

foreach name, suites : {
  'render': ['threads'],
  'randomness': [],
  'controls': [],
  'cameras': [],
  'profile': [],
  'match': ['threads'],
  'builds': [],
}
  program = executable('test-noise-' + name, 'test-@0@.c'.format(name), noise_support,
    dependencies: flashgrain_static_dep)
  test('noise-' + name, program, env: noise_env, suite: suites, timeout: 300)
endforeach

emulated = executable('test-noise-builds-emulated', 'test-builds.c', noise_support,
  dependencies: flashgrain_emulated_dep)
test('noise-builds-emulated', emulated, env: noise_env, suite: 'heavy', timeout: 300)

fuzzer = executable('fuzz-profile', 'fuzz-profile.c',
  dependencies: [flashgrain_static_dep, fuzzer_dep])
test('fuzz-profile', fuzzer, args: meson.current_source_dir() / 'corpus', suite: 'fuzz')
