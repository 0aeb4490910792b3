# Only its headers: the library is loaded when a server is configured.
libcurl = dependency('libcurl', required: get_option('publish'))
publish_needs = [pipeline, dependency('dl'), libcurl.partial_dependency(compile_args: true, includes: true)]
publish = declare_dependency(
  dependencies: publish_needs,
  link_with: static_library(
    'publish',
    'authority.cpp',
    'command.cpp',
    'delivery.cpp',
    'dispatcher.cpp',
    'folder.cpp',
    'http.cpp',
    'publisher.cpp',
    'status_fields.cpp',
    'submission_key.cpp',
    'witness.cpp',
    cpp_args: libcurl.found() ? ['-DRATCHETLOG_HAS_CURL'] : [],
    dependencies: publish_needs,
  ),
)
