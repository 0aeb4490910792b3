subdir('base')
subdir('log')
subdir('files')
subdir('filter')
subdir('source')
subdir('store')

schema_needs = [store, filter]
schema = declare_dependency(
  dependencies: schema_needs,
  link_with: static_library(
    'schema',
    'cli/progress_bar.cpp',
    'proof/bundle.cpp',
    'proof/bundle_check.cpp',
    'proof/key_trail.cpp',
    'proof/proof.cpp',
    'wire/addendum.cpp',
    'wire/parcel.cpp',
    'wire/parcel_reader.cpp',
    'wire/piece.cpp',
    'wire/shipment.cpp',
    dependencies: schema_needs,
  ),
)
