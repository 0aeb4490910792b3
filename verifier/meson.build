subdir('attest')

verifier = declare_dependency(
  dependencies: [schema_slice, threads],
  link_with: static_library(
    'verifier',
    attest_sources,
    'check/chain_check.cpp',
    'check/end_check.cpp',
    'check/errand.cpp',
    'check/exhibit.cpp',
    'check/findings.cpp',
    'check/freshness_check.cpp',
    'check/intact_batch.cpp',
    'check/inventory.cpp',
    'check/newest_checkpoint.cpp',
    'check/prune_check.cpp',
    'check/read_ahead.cpp',
    'check/record_check.cpp',
    'check/seal_stream.cpp',
    'check/structure_check.cpp',
    'check/trust_survey.cpp',
    'check/verify.cpp',
    'check/walk.cpp',
    'check/workers.cpp',
    'trust/trust.cpp',
    'trust/vouching.cpp',
    'commands.cpp',
    'options.cpp',
    'output/entries.cpp',
    'output/csv.cpp',
    'output/pager.cpp',
    'output/summary.cpp',
    'output/summary_json.cpp',
    'archive/export.cpp',
    'proof/commands.cpp',
    'query/filter.cpp',
    'query/reading_order.cpp',
    'query/show.cpp',
    dependencies: [schema_slice, json, dependency('libpcre2-8', version: '>=10.34')],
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
executable(
  'ratchetlog',
  dependencies: [verifier.as_link_whole(), schema.as_link_whole(), verifier_main, verifier_commands],
  install: true,
)
