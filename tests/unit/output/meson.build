test(
  'output',
  executable('output_tests', 'follower_test.cpp', dependencies: [follow, rig, test_support], override_options: test_options),
)
