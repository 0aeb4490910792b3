filter_needs = [log_format, dependency('libpcre2-8', version: '>=10.34', static: static)]
filter = declare_dependency(
  dependencies: filter_needs,
  link_with: static_library(
    'filter',
    'conditions.cpp',
    'fields.cpp',
    'filter.cpp',
    'json_members.cpp',
    'pairs.cpp',
    'pattern.cpp',
    'terms.cpp',
    'words.cpp',
    dependencies: filter_needs,
  ),
)
