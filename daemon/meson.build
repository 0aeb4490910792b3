libuv = dependency('libuv')

subdir('syslog')
subdir('config')
subdir('input')
subdir('import')
subdir('sealing')

# From the inbox to the store, the control socket and small files: what every duty builds on.
pipeline = declare_dependency(
  dependencies: [input, sealing],
  link_with: static_library(
    'pipeline',
    'control/client.cpp',
    'control/protocol.cpp',
    'control/server.cpp',
    'files/note_file.cpp',
    'files/whole_file.cpp',
    'service/batcher.cpp',
    'service/doorbell.cpp',
    'service/heap_keeper.cpp',
    'service/loss_ledger.cpp',
    'service/sealing_thread.cpp',
    dependencies: [input, sealing],
  ),
)

subdir('metrics')
subdir('devices')
subdir('kafka')
subdir('publish')
subdir('retention')
subdir('service')

# Optimised, unlike the other mains: the linker keeps its copies of inline functions for the whole program.
executable('ratchetlogd', 'main.cpp', dependencies: service, install: true)
executable(
  'ratchetlogctl',
  'ctl/main.cpp',
  dependencies: service,
  override_options: command_line_options,
  install: true,
)
