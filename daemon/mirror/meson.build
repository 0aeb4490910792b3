mirror_needs = [pipeline, rules]
mirror = declare_dependency(
  dependencies: mirror_needs,
  link_with: static_library(
    'mirror',
    'arguments.cpp',
    'attestation_merge.cpp',
    'branch.cpp',
    'branch_amending.cpp',
    'kafka/assembler.cpp',
    'kafka/topic_feed.cpp',
    'key_folder.cpp',
    'metrics.cpp',
    'mirror.cpp',
    'mirror_amending.cpp',
    'mirror_open_stores.cpp',
    'mirror_receiving.cpp',
    'mirror_writing.cpp',
    'mirrored_log.cpp',
    'store_check.cpp',
    'watched_log.cpp',
    dependencies: mirror_needs,
  ),
)

subdir('http')
