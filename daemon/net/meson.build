# Debian 12 has llhttp only as C sources, in node-llhttp.
llhttp = dependency('libllhttp', version: '>=8.1', required: false, static: static)
if not llhttp.found()
  add_languages('c', native: false)
  llhttp_args = ['-DLLHTTP_STRICT_MODE=1', '-isystem', '/usr/share/include/llhttp']
  llhttp = declare_dependency(
    compile_args: llhttp_args,
    link_with: static_library(
      'llhttp',
      '/usr/share/llhttp/api.c',
      '/usr/share/llhttp/http.c',
      '/usr/share/llhttp/llhttp.c',
      c_args: llhttp_args,
      # The C compiler may be another than the one whose sanitizers are linked.
      override_options: ['b_sanitize=none', 'unity=off', 'warning_level=0', 'werror=false'],
    ),
  )
endif

net_needs = [dependency('dl'), base, libcrypto, threads]
net_needs += dependency(static ? 'libuv-static' : 'libuv', static: static)
net_needs += dependency('libssl', version: '>=3.0', static: static)
net = declare_dependency(
  dependencies: net_needs,
  link_with: static_library(
    'net',
    'address.cpp',
    'bind.cpp',
    'handles.cpp',
    'http/server.cpp',
    'http/server_session.cpp',
    'tls/certificate.cpp',
    'tls/client_context.cpp',
    'tls/context.cpp',
    'tls/server_context.cpp',
    'tls/stream.cpp',
    'tls/x509.cpp',
    'wakeup.cpp',
    dependencies: [net_needs, llhttp],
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
