retention_needs = [pipeline, rules]
retention = declare_dependency(
  dependencies: retention_needs,
  link_with: static_library(
    'retention',
    'archive.cpp',
    'clock_steps.cpp',
    'closings.cpp',
    'officer.cpp',
    'orders.cpp',
    'pruner.cpp',
    'retention_service.cpp',
    dependencies: retention_needs,
  ),
)
