subdir('rules')

verifier = declare_dependency(
  dependencies: [rules, schema_slice],
  link_with: static_library(
    'verifier',
    'attest/attesters.cpp',
    'commands.cpp',
    'options.cpp',
    'output/entries.cpp',
    'output/csv.cpp',
    'output/pager.cpp',
    'output/summary.cpp',
    'output/summary_json.cpp',
    'archive/export.cpp',
    'archive/selection.cpp',
    'proof/commands.cpp',
    'query/filter.cpp',
    'query/reading_order.cpp',
    'query/show.cpp',
    dependencies: [rules, schema_slice, json, dependency('libpcre2-8', version: '>=10.34')],
  ),
)

subdir('arbitrate')
subdir('fleet')
subdir('report')

verifier_commands = [arbitrate, fleet, report]
verifier_main = declare_dependency(
  link_whole: static_library(
    'verifier_main',
    'main.cpp',
    dependencies: verifier_commands,
    override_options: command_line_options,
  ),
)

# The linker keeps the first copy of each inline function, such as std::string's, so main's unoptimised ones go last.
verifier_program = executable(
  'ratchetlog',
  dependencies: [verifier.as_link_whole(), rules.as_link_whole(), schema.as_link_whole(), verifier_main, verifier_commands],
  install: true,
)
