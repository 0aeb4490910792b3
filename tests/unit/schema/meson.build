test(
  'schema',
  executable(
    'schema_tests',
    'block_test.cpp',
    'filter_test.cpp',
    'format_test.cpp',
    'merkle_test.cpp',
    'text_test.cpp',
    'time_test.cpp',
    dependencies: [test_support, schema, json],
    override_options: test_options,
  ),
)
