test('example', executable('example', '../../docs/example.c', dependencies: flashgrain_dep))
