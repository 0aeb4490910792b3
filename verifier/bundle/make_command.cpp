#include "schema/base/escape.hpp"
#include "schema/base/new_file.hpp"
#include "verifier/bundle/commands.hpp"
#include "verifier/bundle/maker.hpp"
#include "verifier/query/hints.hpp"

namespace ratchetlog {

int run_bundle(const BundleOptions& options) {
  const LogSet logs(options.logs);
  const Selection selection = selection_of(options.selection);
  NewFile file(options.out);
  SearchOutcome outcome(logs);
  const MadeBundle made =
      make_bundle(logs, selection, {options.note, options.newest, !options.without_attestations}, outcome,
                  {.begin_progress = logs.members().front().request.begin_progress});
  for (const std::string& remark : made.remarks) fmt::print(stderr, "ratchetlog: {}\n", remark);
  fmt::print(stderr, "{}", outcome.take_text());
  if (made.records == 0) {
    if (made.remarks.empty()) {
      for (const std::string& hint : hints_for_empty_result(logs, selection))
        fmt::print(stderr, "ratchetlog: {}\n", hint);
    }
    fmt::print(stderr, "ratchetlog: no record that can be proved matches, so {} was not written\n",
               printable(options.out));
    return outcome.verdict() == Verdict::kTampered ? static_cast<int>(Verdict::kTampered) : 2;
  }

  file.append(made.bundle.text());
  file.publish();
  fmt::print(
      "{} holds {} record{}{}.\n", printable(options.out), made.records, made.records == 1 ? "" : "s",
      made.attested_records > 0 ? fmt::format(", {} of them with attestations", made.attested_records) : "");
  return static_cast<int>(outcome.verdict());
}

}  // namespace ratchetlog
