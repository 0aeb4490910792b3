config = declare_dependency(
  dependencies: [schema_attest, syslog],
  link_with: static_library(
    'config',
    'assignment.cpp',
    'config.cpp',
    'kafka_config.cpp',
    'listener.cpp',
    'listener_url.cpp',
    'network.cpp',
    'publish_config.cpp',
    'retention_config.cpp',
    'toml.cpp',
    dependencies: [schema_attest, syslog, dependency('tomlplusplus')],
  ),
)
