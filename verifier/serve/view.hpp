// What the page is looking at: filters, a break-in time, and which of the logs.
#pragma once

#include "verifier/output/json.hpp"
#include "verifier/serve/options.hpp"

namespace ratchetlog::serve {

// A question of the page, with the logs opened for it. The page can name no file: all that it adds to the
// options of `serve` is filters and a break-in time.
struct View {
  // Throws Error, also if the logs are not those of `at_start`, or nlohmann's exceptions for a member that is
  // absent or of another type.
  View(const Options& options, const LogSet& at_start, const Json& question);

  // The place of a log that the page has named. Throws Error.
  std::size_t index_of(const std::string& log) const;

  // Leaves, of that log, only records within `seqs`.
  void narrow(Selection& narrowed, std::size_t log, RowSpan seqs) const;

  // Of one log, with no filter.
  Selection records(std::size_t log, RowSpan seqs) const;

  const Json& question;
  const LogSet logs;
  Selection selection;
};

std::int64_t seq_from(const Json& text);

// Checks the filters of a question, reads its times as they were typed, and gives the `show` command for it.
// The page puts the exact times into its further questions, so that all of them agree. Reads no file.
Json settle_view(const Options& options, const LogSet& logs, const Json& question);

}  // namespace ratchetlog::serve
