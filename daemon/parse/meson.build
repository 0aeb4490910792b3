parse_needs = [log_format, cpp.find_library('cctz', has_headers: 'cctz/time_zone.h')]
parse = declare_dependency(
  dependencies: parse_needs,
  link_with: static_library(
    'parse',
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
    dependencies: parse_needs,
  ),
)
