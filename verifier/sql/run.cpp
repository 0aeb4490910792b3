#include "verifier/sql/run.hpp"

#include <unistd.h>

#include <csignal>
#include <iostream>
#include <iterator>

#include "verifier/sql/query.hpp"

namespace ratchetlog {
namespace {

std::string take_query(std::vector<std::string>& arguments) {
  std::error_code unusable_as_path;
  if (arguments.size() < 2 || std::filesystem::exists(arguments.back(), unusable_as_path)) {
    throw Error("sql: give the stores and then a query, such as \"select count(*) from entries\"");
  }
  std::string query = std::move(arguments.back());
  arguments.pop_back();
  if (query == "-") query.assign(std::istreambuf_iterator<char>(std::cin), {});
  if (query.find('\0') != std::string::npos) throw Error("sql: the query has a NUL byte; save it as UTF-8");
  return query;
}

void print_rows(SqlQuery& query, const std::string& form) {
  ResultBuffer output;
  TableWriter table(output,
                    form == "json"  ? TableForm::kJson
                    : form == "csv" ? TableForm::kCsv
                                    : TableForm::kColumns,
                    query.column_names());
  for (std::span<const Cell> row = query.next_row(); !row.empty(); row = query.next_row()) table.add(row);
  table.finish();
}

// A query that reads no row must still not pass a wrong key or a store that is none.
void check_unread_logs(ScanContext& context) {
  Selection unread{.scope = {.seqs = RowSpan::only(RowSpan().first)}};
  for (std::size_t index = 0; index < context.logs.members().size(); ++index) {
    unread.seqs_by_log.push_back(context.outcome.reports().contains(index) ? std::nullopt
                                                                           : std::optional(RowSpan()));
  }
  Search(context.logs, unread).report_to(context.outcome);
}

}  // namespace

int run_sql(SqlOptions options) {
  const std::string text = take_query(options.logs.check.stores);
  const LogSet logs(options.logs);
  EntriesTable entries{.context = {logs, selection_of(options.selection)}};
  // A table for a terminal is held back until it is long, so that a bar seldom gets between its lines.
  if (isatty(STDOUT_FILENO) == 0 || options.output == "table")
    entries.context.control.begin_progress = logs.members().front().request.begin_progress;

  SearchOutcome& outcome = entries.context.outcome;
  bool is_cut_short = false;
  try {
    std::signal(SIGPIPE, SIG_IGN);
    SqlQuery query(entries, text);
    print_rows(query, options.output);
  } catch (const ReaderLeft&) {
    is_cut_short = true;
  } catch (const Error&) {
    fmt::print(stderr, "{}", outcome.take_text(true));
    throw;
  }
  if (entries.failure) std::rethrow_exception(entries.failure);
  check_unread_logs(entries.context);
  fmt::print(stderr, "{}", outcome.take_text(is_cut_short));
  return static_cast<int>(outcome.verdict());
}

}  // namespace ratchetlog
