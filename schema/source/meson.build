# What the rules of verification may know of stored logs. It has no SQL, and opens no file.
source = declare_dependency(
  dependencies: log_format,
  link_with: static_library(
    'source',
    'log_queries.cpp',
    'open_stores.cpp',
    'redact_batch.cpp',
    'sealed_batch.cpp',
    'stored_tree.cpp',
    dependencies: log_format,
  ),
)
