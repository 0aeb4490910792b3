#include "daemon/output/publish/destination.hpp"
#include "daemon/process/run_command.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::publish {
namespace {

constexpr std::size_t kMaxErrorOutput = 300;

class CommandDestination final : public Destination {
 public:
  explicit CommandDestination(std::vector<std::string> words) : words_(std::move(words)) {}

  std::optional<Attestation> deliver(const Submission& submission, const DeliveryLimits& limits) override {
    const Checkpoint& checkpoint = submission.checkpoint;
    const CommandRun run{.words = words_,
                         .variables = {"RATCHETLOG_NAME=" + checkpoint.name,
                                       fmt::format("RATCHETLOG_PERIOD={}", checkpoint.seal.period),
                                       fmt::format("RATCHETLOG_RECORDS={}", checkpoint.seal.end_seq())},
                         .input = checkpoint.text() + submission.attestations,
                         .most_kept = kMaxErrorOutput,
                         .timeout = limits.timeout};
    const CommandResult result = run_command(run, limits.cancelled);
    if (!result.failure) return std::nullopt;
    const std::string errors = printable(result.text.substr(0, result.text.find_last_not_of("\r\n") + 1));
    throw Error("{}{}{}", *result.failure, errors.empty() ? "" : ": ", errors);
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace

std::shared_ptr<Destination> command_destination(std::vector<std::string> words) {
  return std::make_shared<CommandDestination>(std::move(words));
}

}  // namespace ratchetlog::publish
