test(
  'output',
  executable(
    'output_tests',
    'follower_test.cpp',
    'forward_test.cpp',
    dependencies: [follow, forward, json, rig, test_support],
    override_options: test_options,
  ),
)
