test('weights', executable('weights-test', 'weights-test.c', dependencies: flashgrain_static_dep),
  protocol: 'tap')
test('fuzz-weights',
  executable('fuzz-weights', 'fuzz-weights.c', dependencies: [flashgrain_static_dep, fuzzer_dep]),
  args: meson.current_source_dir() / 'corpus', suite: 'fuzz')
