# Only its header: the library is loaded when a server is configured.
microhttpd = dependency('libmicrohttpd', version: '>=0.9.71').partial_dependency(compile_args: true, includes: true)
net_needs = [microhttpd, dependency('dl'), base, libcrypto, threads, dependency('libuv'), dependency('libssl', version: '>=3.0')]
net = declare_dependency(
  dependencies: net_needs,
  link_with: static_library(
    'net',
    'address.cpp',
    'bind.cpp',
    'handles.cpp',
    'http/library.cpp',
    'http/server.cpp',
    'network.cpp',
    'tls/certificate.cpp',
    'tls/client_context.cpp',
    'tls/context.cpp',
    'tls/server_context.cpp',
    'tls/stream.cpp',
    'tls/x509.cpp',
    'wakeup.cpp',
    dependencies: net_needs,
  ),
)
