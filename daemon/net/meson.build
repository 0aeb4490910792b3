net_needs = [config, dependency('libuv'), dependency('libssl', version: '>=3.0'), dependency('libsystemd')]
net = declare_dependency(
  dependencies: net_needs,
  link_with: static_library(
    'net',
    'address.cpp',
    'bind.cpp',
    'handles.cpp',
    'passed_sockets.cpp',
    'tls/certificate.cpp',
    'tls/context.cpp',
    'tls/stream.cpp',
    'tls/x509.cpp',
    'wakeup.cpp',
    dependencies: net_needs,
  ),
)
