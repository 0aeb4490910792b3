mirror_output_needs = [follow, http_client]
mirror_output = declare_dependency(
  dependencies: mirror_output_needs,
  link_with: static_library(
    'mirror_output',
    'credential.cpp',
    'mirror_client.cpp',
    'mirror_destination.cpp',
    'mirror_session.cpp',
    dependencies: mirror_output_needs,
  ),
)
