segment_output_needs = [follow, s3]
segment_output = declare_dependency(
  dependencies: segment_output_needs,
  link_with: static_library(
    'segment_output',
    'folder_sink.cpp',
    'segment_cutter.cpp',
    'segment_destinations.cpp',
    'segment_session.cpp',
    'segment_shipper.cpp',
    dependencies: segment_output_needs,
  ),
)
