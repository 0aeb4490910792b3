devices_needs = [json, input]
devices = declare_dependency(
  dependencies: devices_needs,
  link_with: static_library(
    'devices',
    'commands.cpp',
    'device_service.cpp',
    'device_table.cpp',
    'device_tracker.cpp',
    'enrolment_handler.cpp',
    'log_scan.cpp',
    'receipt_issuer.cpp',
    'request_handler.cpp',
    'session.cpp',
    'table_file.cpp',
    dependencies: devices_needs,
  ),
)
