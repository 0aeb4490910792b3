#include "verifier/query/index_logs.hpp"

#include "schema/base/escape.hpp"
#include "schema/base/plural.hpp"
#include "verifier/index/update.hpp"
#include "verifier/output/result.hpp"
#include "verifier/query/outcome.hpp"

namespace ratchetlog {
namespace {

constexpr int kExitCouldNotIndex = 2;

std::string line_about(const LogSet::Log& log, const indexing::IndexUpdate& update) {
  if (update.was_refused) {
    return fmt::format(
        "{}: not indexed, as the stores do not continue the index; --rebuild starts it afresh\n",
        printable(log.name));
  }
  return fmt::format("{}: read {}; the index covers {} in {}\n", printable(log.name),
                     counted(update.records_read, "record"), update.records_covered,
                     counted(update.bytes, "byte"));
}

void index_log(const LogSet& logs, std::size_t place, bool rebuilds, SearchOutcome& outcome) {
  const LogSet::Log& log = logs.members()[place];
  // Logs take turns, so each can have all the threads and open files.
  Request request = log.request;
  request.jobs = logs.options().check.jobs.value_or(usable_cores());
  request.most_open_stores = OpenStores::kUsualLimit;
  request.checks_structure = false;
  Verification verification(request, logs.registry());
  if (!verification.stores().empty()) {
    const indexing::IndexUpdate update =
        indexing::update_index(*logs.options().index, verification, {rebuilds});
    for (const std::string& note : update.notes) outcome.warn(place, printable(note));
    write_result(line_about(log, update));
  }
  outcome.add(place, verification.report(), 0);
}

}  // namespace

int run_index(const IndexOptions& options) {
  const LogSet logs(options.logs);
  SearchOutcome outcome(logs);
  bool has_failed = false;
  for (std::size_t place = 0; place < logs.members().size(); ++place) {
    try {
      index_log(logs, place, options.rebuilds, outcome);
    } catch (const Error& error) {
      outcome.warn(place, error.what());
      has_failed = true;
    }
  }
  fmt::print(stderr, "{}", outcome.take_text());
  const Verdict verdict = outcome.verdict();
  return has_failed && verdict != Verdict::kTampered ? kExitCouldNotIndex : static_cast<int>(verdict);
}

}  // namespace ratchetlog
