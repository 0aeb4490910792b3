s3_needs = [pipeline, http_client, json, dependency('expat', version: '>=2.4')]
s3 = declare_dependency(
  dependencies: s3_needs,
  link_with: static_library(
    's3',
    'bucket.cpp',
    'bucket_settings.cpp',
    'credentials.cpp',
    'xml.cpp',
    dependencies: s3_needs,
  ),
)
