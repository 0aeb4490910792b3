metrics = declare_dependency(
  dependencies: pipeline,
  link_with: static_library('metrics', 'endpoint.cpp', 'exposition.cpp', 'page.cpp', dependencies: pipeline),
)
