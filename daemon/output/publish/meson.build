publish_needs = [pipeline, http_client]
publish = declare_dependency(
  dependencies: publish_needs,
  link_with: static_library(
    'publish',
    'authority.cpp',
    'command.cpp',
    'delivery.cpp',
    'dispatcher.cpp',
    'folder.cpp',
    'publisher.cpp',
    'status_fields.cpp',
    'submission_key.cpp',
    'witness.cpp',
    dependencies: publish_needs,
  ),
)
