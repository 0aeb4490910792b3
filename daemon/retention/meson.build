retention_needs = [pipeline, rules, schema_slice]
retention = declare_dependency(
  dependencies: retention_needs,
  link_with: static_library(
    'retention',
    'archive.cpp',
    'clock_steps.cpp',
    'closings.cpp',
    'housekeeper.cpp',
    'officer.cpp',
    'orders.cpp',
    'pruner.cpp',
    dependencies: retention_needs,
  ),
)
