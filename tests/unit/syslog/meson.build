test(
  'syslog',
  executable(
    'syslog_tests',
    'framer_test.cpp',
    'import_test.cpp',
    'line_parser_test.cpp',
    'parser_test.cpp',
    'time_test.cpp',
    dependencies: [input, json, test_support],
    override_options: test_options,
  ),
)
