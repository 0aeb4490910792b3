fetch_needs = [rules, s3]
fetch = declare_dependency(
  dependencies: fetch_needs,
  link_with: static_library(
    'fetch',
    'fetch.cpp',
    'fetch_report.cpp',
    'ledger.cpp',
    'segment_check.cpp',
    dependencies: fetch_needs,
  ),
)
