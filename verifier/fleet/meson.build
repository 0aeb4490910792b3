fleet = declare_dependency(
  dependencies: report,
  link_with: static_library(
    'fleet',
    'fleet.cpp',
    'inventory.cpp',
    'lines.cpp',
    'log_check.cpp',
    'metrics.cpp',
    'page.cpp',
    'retention.cpp',
    'silences.cpp',
    'state.cpp',
    dependencies: report,
  ),
)
