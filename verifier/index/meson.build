index_needs = [rules, schema, dependency('libxxhash', version: '>=0.8').partial_dependency(compile_args: true)]
search_index = declare_dependency(
  dependencies: index_needs,
  link_with: static_library(
    'index',
    'block_maker.cpp',
    'block_terms.cpp',
    'coverage.cpp',
    'folder.cpp',
    'page.cpp',
    'part.cpp',
    'part_builder.cpp',
    'part_counts.cpp',
    'pattern_words.cpp',
    'query.cpp',
    'search_plan.cpp',
    'sifting.cpp',
    'stored_terms.cpp',
    'update.cpp',
    dependencies: index_needs,
  ),
)
