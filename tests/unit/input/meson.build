test(
  'input',
  executable(
    'input_tests',
    'config_test.cpp',
    'flow_test.cpp',
    'http_test.cpp',
    'journal_entry_test.cpp',
    'kafka_overlap_test.cpp',
    'limits_test.cpp',
    'listener_test.cpp',
    'relp_test.cpp',
    dependencies: [input, test_support],
    override_options: test_options,
  ),
)
