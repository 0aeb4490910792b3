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

# Only its headers: the library is loaded when a server is configured.
libcurl = dependency('libcurl', required: get_option('publish'))
http_client_needs = [net, dependency('dl'), libcurl.partial_dependency(compile_args: true, includes: true)]
http_client = declare_dependency(
  dependencies: http_client_needs,
  link_with: static_library(
    'http_client',
    'http/client.cpp',
    cpp_args: libcurl.found() ? ['-DRATCHETLOG_HAS_CURL'] : [],
    dependencies: http_client_needs,
  ),
)
