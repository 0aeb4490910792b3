// `ratchetlog sql` answers a query over checked entries.
#pragma once

#include "verifier/query/command_line.hpp"
#include "verifier/sql/run.hpp"

namespace ratchetlog {

inline void add_sql_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<SqlOptions>();
  CLI::App& sql = *app.add_subcommand("sql", "Answer a query in SQL over the table of checked entries");
  add_log_set_options(sql, options->logs);
  sql.get_option("STORE")->description(
      "Stores, segments or folders, and last the query, or - to read that from standard input");
  sql.add_option("-o,--output", options->output, "The form of each row")
      ->check(CLI::IsMember({"table", "json", "csv"}))
      ->capture_default_str();
  add_selection_options(sql, options->selection);
  sql.footer(
      "The table is entries, and its columns are the members of 'show --output json'. Beside SQLite's "
      "functions\n"
      "there are REGEXP, regexp_extract(text, pattern), regexp_replace(text, pattern, new), word(text, "
      "word),\n"
      "field(fields, name), in_network(peer, network), time_bucket(length, time), instant(TIME) and "
      "seconds(time).\n" +
      sql.get_footer());
  sql.callback([options, &exit_code] { exit_code = run_sql(*options); });
}

}  // namespace ratchetlog
