test(
  'net',
  executable(
    'net_tests',
    'http_server_test.cpp',
    'tls_client_test.cpp',
    dependencies: [net, test_support],
    override_options: test_options,
  ),
)
