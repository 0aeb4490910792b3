time_zones = static ? dependency('absl_time', static: true) : cpp.find_library('cctz', has_headers: 'cctz/time_zone.h')
base_needs = [libsign, fmt, sodium, time_zones]
base = declare_dependency(
  include_directories: project_root,
  dependencies: base_needs,
  link_with: static_library(
    'base',
    'armour.cpp',
    'calendar.cpp',
    'codecs.cpp',
    'duration.cpp',
    'escape.cpp',
    'file_io.cpp',
    'folder_listing.cpp',
    'network.cpp',
    'new_file.cpp',
    'saved_text.cpp',
    'time_parts.cpp',
    'typed_time.cpp',
    'unicode.cpp',
    'version.cpp',
    'whole_file.cpp',
    'zone_names.cpp',
    include_directories: project_root,
    dependencies: base_needs,
  ),
)
