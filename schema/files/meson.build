small_files = declare_dependency(
  dependencies: log_format,
  link_with: static_library('files', 'load.cpp', dependencies: log_format),
)
