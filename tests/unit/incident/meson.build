test(
  'incident',
  executable(
    'incident_tests',
    'clocks_test.cpp',
    'forks_test.cpp',
    'histories_test.cpp',
    'mirrored_test.cpp',
    'pruning_test.cpp',
    'several_stores_test.cpp',
    cpp_args: '-DRATCHETLOG_PROGRAM="@0@"'.format(verifier_program.full_path()),
    dependencies: [test_support, rig, retention, mirror],
    override_options: test_options,
  ),
  depends: verifier_program,
  timeout: 300,
)
