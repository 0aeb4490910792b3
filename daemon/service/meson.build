service_needs = [devices, dependency('libsystemd'), json, publish, retention, shipping]
service = declare_dependency(
  dependencies: service_needs,
  link_with: static_library(
    'service',
    'diagnostics.cpp',
    'exposition.cpp',
    'service.cpp',
    'status.cpp',
    'systemd_notifier.cpp',
    dependencies: service_needs,
  ),
)
