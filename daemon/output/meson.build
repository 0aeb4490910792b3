follow_needs = [pipeline]
follow = declare_dependency(
  dependencies: follow_needs,
  link_with: static_library(
    'follow',
    'follow/amendments.cpp',
    'follow/cursor.cpp',
    'follow/destination.cpp',
    'follow/follower.cpp',
    'follow/sending_thread.cpp',
    dependencies: follow_needs,
  ),
)

subdir('forward')
subdir('mirror')
subdir('publish')
