retention_needs = [json, pipeline, rules]
retention = declare_dependency(
  dependencies: retention_needs,
  link_with: static_library(
    'retention',
    'archive.cpp',
    'clock_steps.cpp',
    'closings.cpp',
    'officer.cpp',
    'order_list.cpp',
    'orders.cpp',
    'pruner.cpp',
    'retention_service.cpp',
    'search_result.cpp',
    dependencies: retention_needs,
  ),
)
