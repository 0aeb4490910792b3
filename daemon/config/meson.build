config_needs = [filter, net, parse, small_files, dependency('tomlplusplus')]
config = declare_dependency(
  dependencies: config_needs,
  link_with: static_library(
    'config',
    'assignment.cpp',
    'config.cpp',
    'destination_config.cpp',
    'kafka_config.cpp',
    'listener.cpp',
    'listener_url.cpp',
    'publish_config.cpp',
    'retention_config.cpp',
    'toml.cpp',
    dependencies: config_needs,
  ),
)
