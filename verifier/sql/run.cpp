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

// `scope` of the logs that the query has read, or else of the others.
Selection part_of_logs(const ScanContext& context, bool were_read, const Scope& scope) {
  Selection selection{.scope = scope};
  for (std::size_t index = 0; index < context.logs.members().size(); ++index) {
    selection.seqs_by_log.push_back(
        context.outcome.reports().contains(index) == were_read ? std::optional(RowSpan()) : std::nullopt);
  }
  return selection;
}

// A query that stops early must still not pass what only the end shows, such as a log that was put back.
void check_ends_of_read_logs(ScanContext& context) {
  Search search(context.logs,
                part_of_logs(context, true, {.seqs = RowSpan::only(RowSpan().last), .reads_records = false}));
  search.oldest_first([](const FoundEntry&) {});
  search.report_to(context.outcome);
}

// A query that reads no row must still not pass a wrong key or a store that is none.
void check_unread_logs(ScanContext& context) {
  Search(context.logs, part_of_logs(context, false, {.seqs = RowSpan::only(RowSpan().first)}))
      .report_to(context.outcome);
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
  if (entries.context.has_stopped_early) check_ends_of_read_logs(entries.context);
  check_unread_logs(entries.context);
  fmt::print(stderr, "{}", outcome.take_text(is_cut_short));
  return static_cast<int>(outcome.verdict());
}

}  // namespace ratchetlog
