if not rdkafka.found()
  subdir_done()
endif

test(
  'kafka',
  executable(
    'kafka_tests',
    'junk_test.cpp',
    'mirror_test.cpp',
    'overlap_test.cpp',
    'released_pieces_test.cpp',
    dependencies: [test_support, rig, kafka],
    override_options: test_options,
  ),
  timeout: 300,
)
