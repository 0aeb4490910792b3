catch2 = dependency('catch2', required: get_option('tests'))
if not catch2.found()
  subdir_done()
endif

# Test code spends its time in the libraries that it calls, so optimising it only slows the build.
test_options = ['optimization=0']

test_support = declare_dependency(
  include_directories: project_root,
  compile_args: '-DRATCHETLOG_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
  dependencies: catch2,
  link_whole: static_library('test_main', 'main.cpp', dependencies: catch2, override_options: test_options),
)

subdir('libsign')
subdir('schema')
subdir('syslog')
subdir('net')
subdir('input')
subdir('sealing')
subdir('verifier')
subdir('attest')
subdir('output')
subdir('mirror')
subdir('report')
subdir('service')
subdir('retention')
subdir('incident')
