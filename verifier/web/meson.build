make_page = [find_program('python3'), files('make_page.py'), '@INPUT@', '@OUTPUT@', '@DEPFILE@']
checker_page = custom_target(
  input: 'checker/checker.html',
  output: ['checker.html', 'checker_page.cpp'],
  depfile: 'checker.d',
  command: make_page + ['checker_page'],
  install: true,
  install_dir: [get_option('datadir') / 'ratchetlog', false],
)
viewer_page = custom_target(
  input: 'viewer/viewer.html',
  output: ['viewer.html', 'viewer_page.cpp'],
  depfile: 'viewer.d',
  command: make_page + ['viewer_page'],
)

pages = declare_dependency(link_with: static_library('pages', checker_page[1], viewer_page[1], dependencies: base))
