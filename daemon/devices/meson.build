devices_needs = [input]
devices = declare_dependency(
  dependencies: devices_needs,
  link_with: static_library(
    'devices',
    'commands.cpp',
    'device_service.cpp',
    'ledger.cpp',
    'log_scan.cpp',
    'receipt_issuer.cpp',
    'registrar.cpp',
    'request_handler.cpp',
    'roster.cpp',
    'roster_file.cpp',
    'session.cpp',
    dependencies: devices_needs,
  ),
)
