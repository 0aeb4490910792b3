subdir('rules')
subdir('index')
subdir('web')

verifier_needs = [search_index, rules, pages, schema, json]
verifier = declare_dependency(
  dependencies: verifier_needs,
  link_with: static_library(
    'verifier',
    'arbitrate/arbitrate.cpp',
    'arbitrate/chain_walk.cpp',
    'arbitrate/device_history.cpp',
    'arbitrate/ruling.cpp',
    'arbitrate/ruling_output.cpp',
    'bundle/check_command.cpp',
    'bundle/log_stores.cpp',
    'bundle/make_command.cpp',
    'bundle/maker.cpp',
    'export/export.cpp',
    'export/selection.cpp',
    'inspect/key.cpp',
    'inspect/seals.cpp',
    'options/arrivals.cpp',
    'options/attesters.cpp',
    'options/options.cpp',
    'options/shipped_copy.cpp',
    'output/attested.cpp',
    'output/csv.cpp',
    'output/entries.cpp',
    'output/members.cpp',
    'output/pager.cpp',
    'output/summary.cpp',
    'output/summary_json.cpp',
    'output/table.cpp',
    'proof/commands.cpp',
    'query/context.cpp',
    'query/count_table.cpp',
    'query/counting.cpp',
    'query/entry_stream.cpp',
    'query/hints.cpp',
    'query/index_keys.cpp',
    'query/index_logs.cpp',
    'query/kept_entry.cpp',
    'query/log_search.cpp',
    'query/log_set.cpp',
    'query/merged_entries.cpp',
    'query/outcome.cpp',
    'query/reading_order.cpp',
    'query/search.cpp',
    'query/selection.cpp',
    'query/show.cpp',
    'sql/conditions.cpp',
    'sql/entries_table.cpp',
    'sql/functions.cpp',
    'sql/query.cpp',
    'sql/run.cpp',
    'sql/scans.cpp',
    'sql/values.cpp',
    'verify/verify.cpp',
    dependencies: verifier_needs,
  ),
)

subdir('report')
subdir('fleet')
subdir('serve')

verifier_main = declare_dependency(
  link_whole: static_library('verifier_main', 'cli/main.cpp', dependencies: serve, override_options: command_line_options),
)

# The linker keeps the first copy of each inline function, such as std::string's, so main's unoptimised ones go last.
verifier_program = executable(
  'ratchetlog',
  dependencies: [verifier.as_link_whole(), verifier_main, serve],
  link_args: static ? ['-static-pie'] : [],
  install: true,
)
