service_needs = [devices, kafka, publish, retention]
service = declare_dependency(
  dependencies: service_needs,
  link_with: static_library(
    'service',
    'diagnostics.cpp',
    'exposition.cpp',
    'service.cpp',
    'status.cpp',
    'supervisor.cpp',
    dependencies: service_needs,
  ),
)
