prefix = get_option('prefix')
docdir = get_option('datadir') / 'doc/ratchetlog'
places = {
  'bindir': prefix / get_option('bindir'),
  'libexecdir': prefix / get_option('libexecdir') / 'ratchetlog',
}

unit_folder = get_option('systemd_unit_dir')
foreach unit : [
  'ratchetlogd.service',
  'ratchetlogd-shutdown.service',
  'ratchetlog-fleet.service',
  'ratchetlog-index.service',
  'ratchetlog-mirror.service',
  'ratchetlog-verify.service',
]
  configure_file(input: 'systemd' / unit + '.in', output: unit, configuration: places, install_dir: unit_folder)
endforeach
install_data(
  'systemd/ratchetlog-fleet.timer',
  'systemd/ratchetlog-index.timer',
  'systemd/ratchetlog-verify.timer',
  'systemd/ratchetlogd-http.socket',
  'systemd/ratchetlogd-relp.socket',
  'systemd/ratchetlogd-tcp.socket',
  'systemd/ratchetlogd-tls.socket',
  'systemd/ratchetlogd-udp.socket',
  'systemd/ratchetlogd-unix.socket',
  install_dir: unit_folder,
)
install_data(
  'systemd/encrypted-key.conf',
  'systemd/read-any-file.conf',
  'systemd/read-var-log.conf',
  install_dir: get_option('datadir') / 'ratchetlog',
)
install_data('systemd/sysusers.conf', rename: 'ratchetlog.conf', install_dir: 'lib/sysusers.d')
install_data(
  'systemd/stop-before-network',
  'systemd/verify-news',
  install_dir: places['libexecdir'],
  install_mode: 'rwxr-xr-x',
)

install_subdir('../docs', strip_directory: true, exclude_directories: 'man', install_dir: docdir, install_tag: 'doc')
install_data('ratchetlog.toml', 'prometheus/alerts.yml', install_dir: docdir / 'examples', install_tag: 'doc')
install_data(
  'prometheus/fleet-alerts.yml',
  'prometheus/mirror-alerts.yml',
  install_dir: docdir / 'examples',
  install_tag: 'doc',
)

meson.add_install_script(
  find_program('python3'),
  '-B',
  files('manual/install.py'),
  meson.project_version(),
  get_option('bindir'),
  get_option('datadir'),
  get_option('mandir'),
  install_tag: 'runtime',
)
