builtin_models = custom_target(
  output: 'builtin-models.c',
  depfile: 'builtin-models.d',
  command: [find_program('embed.py'), meson.current_source_dir(), '@OUTPUT@', '@DEPFILE@'],
)
