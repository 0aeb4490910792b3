incident_sources = files('clocks_test.cpp', 'forks_test.cpp', 'pruning_test.cpp', 'several_stores_test.cpp')
if rdkafka.found()
  incident_sources += files('histories_test.cpp', 'mirrored_test.cpp')
endif

test(
  'incident',
  executable(
    'incident_tests',
    incident_sources,
    cpp_args: '-DRATCHETLOG_PROGRAM="@0@"'.format(verifier_program.full_path()),
    dependencies: [test_support, rig, retention, kafka],
    override_options: test_options,
  ),
  depends: verifier_program,
  timeout: 300,
)
