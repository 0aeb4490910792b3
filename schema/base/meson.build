base_needs = [libsign, fmt, sodium]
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
    'typed_time.cpp',
    'unicode.cpp',
    'version.cpp',
    'whole_file.cpp',
    include_directories: project_root,
    dependencies: base_needs,
  ),
)
