test(
  'verifier',
  executable(
    'verifier_tests',
    'hostile_test.cpp',
    'jobs_test.cpp',
    'outside_knowledge_test.cpp',
    'packed_test.cpp',
    'proof_test.cpp',
    'property_test.cpp',
    'scope_test.cpp',
    'tamper_test.cpp',
    'thief_test.cpp',
    'trust_test.cpp',
    dependencies: [test_support, rig],
    override_options: test_options,
  ),
  timeout: 300,
)
