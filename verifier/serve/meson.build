serve_needs = [fleet, net]
serve = declare_dependency(
  dependencies: serve_needs,
  link_with: static_library(
    'serve',
    'access.cpp',
    'download.cpp',
    'entries.cpp',
    'job.cpp',
    'record.cpp',
    'reply.cpp',
    'run.cpp',
    'summary.cpp',
    'verdict.cpp',
    'view.cpp',
    dependencies: serve_needs,
  ),
)
