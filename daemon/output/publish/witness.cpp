// The client's side of c2sp.org/tlog-witness.
#include "daemon/output/publish/post.hpp"
#include "daemon/output/publish/submission_key.hpp"
#include "schema/base/codecs.hpp"
#include "schema/log/attest/cosignature.hpp"
#include "schema/source/stored_tree.hpp"
#include "schema/store/read_only_store.hpp"
#include "schema/store/seal_search.hpp"

namespace ratchetlog::publish {
namespace {

constexpr std::size_t kMaxWitnessAnswer = 64 << 10;
constexpr int kMaxConflicts = 2;

merkle::TreeHead head_of(const Seal& seal) { return {static_cast<std::uint64_t>(seal.end_seq()), seal.root}; }

std::optional<SealRow> attested_seal_before(ReadOnlyStore& store, std::int64_t number) {
  const std::optional<std::int64_t> found = attested_seal_number_before(store.database, number);
  return found ? store.queries.newest_seal(*found) : std::nullopt;
}

// It reads the store without a transaction, as what it reads never changes.
class WitnessClient final : public Destination {
 public:
  WitnessClient(AttesterConfig config, Folder log, Micros look_back)
      : config_(std::move(config)), key_(config_.key), log_(std::move(log)), look_back_(look_back) {}

  std::optional<Attestation> deliver(const Submission& submission, const DeliveryLimits& limits) override {
    const Seal& seal = submission.checkpoint.seal;
    if (!std::exchange(has_looked_back_, true)) find_last_cosigned(submission.checkpoint, limits);
    // The forward-secure line stays out: witnesses cannot check it, and cap the size of a request.
    const std::string head = head_text(submission.checkpoint.name, head_of(seal));
    const std::string note = head + "\n" + SubmissionKey(log_, submission.checkpoint.name).sign(head).text();

    // Unless it has just cosigned, only the witness knows where it stands, and a 409 is how it tells.
    std::int64_t old_size = std::exchange(cosigned_size_, 0);
    for (int conflicts = 0; conflicts <= kMaxConflicts; ++conflicts) {
      const std::string body = fmt::format("old {}\n{}\n{}", old_size, proof_lines(old_size, seal), note);
      const HttpAnswer answer = post({endpoint(), config_.ca, "text/plain", body, kMaxWitnessAnswer}, limits);
      if (answer.status == 200) return accept(answer.body, head, seal);
      if (answer.status != 409) refuse(answer, old_size, submission.checkpoint.name);

      const auto size = parse_count(answer.body.substr(0, answer.body.find('\n')));
      // Version 1.0.0 of the protocol also answers so for another root at the same size, with any body.
      if (old_size > 0 && old_size == seal.end_seq() && size.value_or(old_size) == old_size)
        report_fork(old_size);
      if (!size) throw Error("a conflict with no size: {}", answer.summary());
      if (*size > seal.end_seq())
        throw Fork("it says that it has seen {} records, but this log has {}", *size, seal.end_seq());
      old_size = *size;
    }
    throw Error("it keeps naming another size as the last that it has seen");
  }

  std::optional<LastCosigned> last_cosigned() const override { return last_cosigned_; }

 private:
  std::string endpoint() const {
    const std::size_t query = std::min(config_.url.find('?'), config_.url.size());
    std::string prefix = config_.url.substr(0, query);
    while (prefix.ends_with('/')) prefix.pop_back();
    return prefix + (prefix.ends_with("/add-checkpoint") ? "" : "/add-checkpoint") +
           config_.url.substr(query);
  }

  std::optional<Attestation> own_line_in(std::string_view lines, std::string_view head) const {
    for (const SignatureLine& line : SignatureLine::parse_all(lines).value_or(std::vector<SignatureLine>())) {
      if (const auto time = key_.cosigned(head, line)) return Attestation{line.text(), *time};
    }
    return std::nullopt;
  }

  void find_last_cosigned(const Checkpoint& newest, const DeliveryLimits& limits) {
    ReadOnlyStore store(log_.store());
    for (auto row = attested_seal_before(store, newest.seal.number);
         row && row->seal.sealed_at >= newest.seal.sealed_at - look_back_ && !limits.cancelled;
         row = attested_seal_before(store, row->seal.number)) {
      const Seal& seal = row->seal;
      const Buffer lines = store.queries.attestations(seal.number);
      if (const auto own = own_line_in(text_of(lines), head_text(newest.name, head_of(seal)))) {
        last_cosigned_ = {seal.number, seal.sealed_at, own->time};
        return;
      }
    }
  }

  // Checked here, so that damage to our own store is not taken for a fork.
  std::string proof_lines(std::int64_t old_size, const Seal& seal) const {
    if (old_size == 0 || old_size == seal.end_seq()) return "";
    ReadOnlyStore store(log_.store());
    const auto older = frontier_at(store.queries, old_size);
    const auto proof = consistency_proof(store.queries, old_size, seal.end_seq());
    if (!older || !proof ||
        !merkle::proves_consistency({older->end(), older->root()}, head_of(seal), *proof)) {
      throw Error(
          "it last saw {} records, and what a proof from there takes is pruned or damaged; its operator must "
          "register the log anew",
          old_size);
    }
    std::string lines;
    for (const Digest& hash : *proof) lines += to_base64(hash) + "\n";
    return lines;
  }

  Attestation accept(std::string_view lines, std::string_view head, const Seal& seal) {
    std::optional<Attestation> own = own_line_in(lines, head);
    if (!own) throw Error("its answer holds no valid cosignature by the key {}", config_.key);
    cosigned_size_ = seal.end_seq();
    last_cosigned_ = {seal.number, seal.sealed_at, own->time};
    return std::move(*own);
  }

  [[noreturn]] static void report_fork(std::int64_t size) {
    throw Fork("it says that the first {} records that it has seen are not this log's", size);
  }

  [[noreturn]] static void refuse(const HttpAnswer& answer, std::int64_t old_size,
                                  std::string_view log_name) {
    if (answer.status == 422 && old_size > 0) report_fork(old_size);
    if (answer.status != 403 && answer.status != 404) throw Error("{}", answer.summary());
    throw Error("{}; is the log '{}' registered there, with the key from 'ratchetlogctl submission-key'?",
                answer.summary(), log_name);
  }

  AttesterConfig config_;
  WitnessKey key_;
  Folder log_;
  Micros look_back_;
  bool has_looked_back_ = false;
  std::int64_t cosigned_size_ = 0;
  std::optional<LastCosigned> last_cosigned_;
};

}  // namespace

std::shared_ptr<Destination> witness_client(AttesterConfig config, Folder log, Micros look_back) {
  return std::make_shared<WitnessClient>(std::move(config), std::move(log), look_back);
}

}  // namespace ratchetlog::publish
