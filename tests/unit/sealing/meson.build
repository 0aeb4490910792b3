test(
  'sealing',
  executable(
    'sealing_tests',
    'faulty_scheme_test.cpp',
    'one_time_keys_test.cpp',
    'pacer_test.cpp',
    'power_cut_test.cpp',
    'restart_test.cpp',
    'wal_copier_test.cpp',
    dependencies: [test_support, rig],
    override_options: test_options,
  ),
  timeout: 300,
)
