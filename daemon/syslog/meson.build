cctz = cpp.find_library('cctz', has_headers: 'cctz/time_zone.h')

syslog = declare_dependency(
  dependencies: schema,
  link_with: static_library(
    'syslog',
    'bsd_header.cpp',
    'dater.cpp',
    'frame_opening.cpp',
    'framer.cpp',
    'parser.cpp',
    'rfc5424_header.cpp',
    'structured_data.cpp',
    'time_zone.cpp',
    'timestamp.cpp',
    'vendors.cpp',
    'words.cpp',
    dependencies: [schema, cctz],
  ),
)
