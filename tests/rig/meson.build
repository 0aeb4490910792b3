rig = declare_dependency(
  dependencies: [seal, verifier],
  link_with: static_library(
    'rig',
    'stolen_bytes.cpp',
    'test_host.cpp',
    'test_log.cpp',
    'thief.cpp',
    dependencies: [seal, verifier],
    override_options: ['optimization=0'],
    build_by_default: false,
  ),
)
