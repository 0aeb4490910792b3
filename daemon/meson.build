# Each part needs only those before it.
subdir('parse')
subdir('config')
subdir('seal')

# From a received record to the store, the control socket and small files: what every subsystem builds on.
pipeline_needs = [config, seal]
pipeline = declare_dependency(
  dependencies: pipeline_needs,
  link_with: static_library(
    'pipeline',
    'control/client.cpp',
    'control/protocol.cpp',
    'control/server.cpp',
    'files/note_file.cpp',
    'files/shipped_path.cpp',
    'metrics/endpoint.cpp',
    'metrics/page.cpp',
    'pipeline/batcher.cpp',
    'pipeline/card_numbers.cpp',
    'pipeline/heap_trimmer.cpp',
    'pipeline/loss_counter.cpp',
    'pipeline/masker.cpp',
    'pipeline/sealing_thread.cpp',
    'process/run_command.cpp',
    dependencies: pipeline_needs,
  ),
)

subdir('input')
subdir('mirror')
subdir('output')
subdir('kafka')
subdir('s3')
subdir('output/segments')
subdir('fetch')

shipping_needs = [follow, mirror_output, forward, kafka, segment_output]
shipping = declare_dependency(
  dependencies: shipping_needs,
  link_with: static_library('shipping', 'output/destinations.cpp', dependencies: shipping_needs),
)

subdir('retention')
subdir('devices')
subdir('service')

commands_needs = [listening_mirror, service]
commands = declare_dependency(
  dependencies: commands_needs,
  link_with: static_library(
    'commands',
    'cli/first_start.cpp',
    'cli/key_commands.cpp',
    'cli/passphrase.cpp',
    'cli/with_daemon.cpp',
    dependencies: commands_needs,
  ),
)

# These two are optimised, unlike the other mains: the linker keeps their copies of inline functions for the whole program.
executable('ratchetlogd', 'cli/daemon_main.cpp', dependencies: commands, install: true)
executable(
  'ratchetlogctl',
  'cli/ctl/device.cpp',
  'cli/ctl/fetch.cpp',
  'cli/ctl/import.cpp',
  'cli/ctl/invite.cpp',
  'cli/ctl/join.cpp',
  'cli/ctl/keys.cpp',
  'cli/ctl/main.cpp',
  'cli/ctl/make_cert.cpp',
  'cli/ctl/mirror.cpp',
  'cli/ctl/officer.cpp',
  'cli/ctl/requests.cpp',
  'cli/ctl/retention.cpp',
  'cli/ctl/snapshot.cpp',
  'cli/ctl/submission_key.cpp',
  dependencies: [commands, fetch],
  install: true,
)

device_client_needs = [schema]
device_client = declare_dependency(
  dependencies: device_client_needs,
  link_with: static_library(
    'device_client',
    'cli/device/commands.cpp',
    'cli/device/connection.cpp',
    'cli/device/files.cpp',
    'cli/device/message.cpp',
    'cli/device/receipt_folder.cpp',
    'cli/device/request_sender.cpp',
    'cli/device/state.cpp',
    dependencies: device_client_needs,
  ),
)
executable(
  'ratchetlog-device',
  'cli/device/main.cpp',
  dependencies: device_client,
  override_options: command_line_options,
  install: true,
)

executable(
  'ratchetlog-sign',
  'cli/sign/commands.cpp',
  'cli/sign/main.cpp',
  'seal/secrecy.cpp',
  dependencies: base,
  override_options: command_line_options,
  install: true,
)
