#include "verifier/verify/verify.hpp"

#include "schema/base/new_file.hpp"
#include "schema/files/load.hpp"
#include "verifier/output/result.hpp"
#include "verifier/output/summary.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog {

int run_verify(const VerifyOptions& options) {
  const sign::Registry registry = registry_of(options.check);
  Request request = request_of(options.check, registry);
  if (options.since_checkpoint) {
    request.scope.after_seal =
        request.checkpoints.emplace_back(load_checkpoint(*options.since_checkpoint)).seal.number;
  }
  std::optional<NewFile> saved;
  if (options.save_checkpoint) {
    // Only a checkpoint that the log extends is ever replaced: any other may be the one proof of a rollback.
    if (std::filesystem::exists(*options.save_checkpoint))
      request.checkpoints.push_back(load_checkpoint(*options.save_checkpoint));
    saved.emplace(*options.save_checkpoint, 0644, IfPresent::kReplace);
  }

  const Report report = verify(request, registry);
  write_result(options.json ? summary_as_json(report) : summary_for_people(report));
  if (saved && report.verdict() == Verdict::kIntact) {
    saved->append(report.newest->text());
    saved->publish();
  }
  return static_cast<int>(report.verdict());
}

}  // namespace ratchetlog
