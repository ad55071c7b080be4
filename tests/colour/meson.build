test('colour', executable('colour-test', 'colour-test.c', dependencies: flashgrain_static_dep))
test('colour-emulated',
  executable('colour-test-emulated', 'colour-test.c', dependencies: flashgrain_emulated_dep),
  suite: 'heavy')
