test(
  'kafka',
  executable(
    'kafka_tests',
    'junk_test.cpp',
    'mirror_test.cpp',
    'overlap_test.cpp',
    'released_pieces_test.cpp',
    dependencies: [test_support, rig, mirror],
    override_options: test_options,
  ),
  timeout: 300,
)
