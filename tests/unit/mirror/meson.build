test(
  'mirror',
  executable(
    'mirror_tests',
    'addenda_test.cpp',
    'arrival_times_test.cpp',
    'journal_test.cpp',
    'junk_test.cpp',
    'mirror_test.cpp',
    'packing_test.cpp',
    'plain_feed_test.cpp',
    'released_pieces_test.cpp',
    dependencies: [test_support, rig, mirror, verifier],
    override_options: test_options,
  ),
  timeout: 300,
)
