listening_mirror_needs = [mirror, dependency('libsystemd')]
listening_mirror = declare_dependency(
  dependencies: listening_mirror_needs,
  link_with: static_library(
    'listening_mirror',
    'admission.cpp',
    'command.cpp',
    'endpoint.cpp',
    'feed_thread.cpp',
    'host_feed.cpp',
    'invitations.cpp',
    'joining.cpp',
    'token.cpp',
    dependencies: listening_mirror_needs,
  ),
)
