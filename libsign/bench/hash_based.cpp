// FMTseq against OpenSSL's RSA: the library's targets, and the comparison of Naor, Shenhav and Wool.
#include <cmath>
#include <optional>

#include "libsign/bench/comparisons.hpp"
#include "libsign/bench/measure.hpp"
#include "libsign/bench/plain_rsa.hpp"
#include "libsign/bench/table.hpp"
#include "libsign/core/encoding.hpp"
#include "libsign/lanes/engine.hpp"
#include "ratchetlog/sign/registry.hpp"

namespace ratchetlog::sign::bench {
namespace {

// Signs leaf after leaf through the first half of the first tree, where every level is at work, and then
// starts again. Reusing one-time keys is harmless only because this key is thrown away.
class OneTimeSubject {
 public:
  explicit OneTimeSubject(const std::string& spec)
      : keygen_(seconds_for([&] { key_ = random_key(Registry().parse(spec)); })),
        first_state_(key_->serialise()),
        verifier_(key_->scheme(), key_->public_key()) {
    while (key_->signatures_left() > 0) signatures_.push_back(key_->sign(kMessage).bytes);
  }

  const SchemePtr& scheme() const { return key_->scheme(); }
  double keygen() const { return keygen_; }
  Bytes first_state() const { return first_state_.expose(); }
  void sign() { ready_key().sign(kMessage); }

  void verify() {
    if (!verifier_.accepts(0, kMessage, signatures_[verified_++ % signatures_.size()]))
      throw Error("an honest signature was rejected");
  }

  double online_seconds() {
    std::vector<double> samples;
    for (int i = 0; i < 1001; ++i) {
      ready_key().prepare();
      samples.push_back(seconds_for([&] { key_->sign(kMessage); }));
    }
    return median(samples);
  }

  std::uint64_t periods_in_first_tree() const {
    std::uint64_t count = 1;
    while (count < scheme()->periods() && scheme()->signature_size(count) == scheme()->signature_size(0))
      ++count;
    return count;
  }

 private:
  SigningKey& ready_key() {
    if (key_->signatures_left() > 0) return *key_;
    key_->update();
    if (key_->period() >= halfway_) key_ = SigningKey::load(scheme(), first_state());
    return *key_;
  }

  std::optional<SigningKey> key_;
  double keygen_;
  Secret first_state_;
  std::uint64_t halfway_ = periods_in_first_tree() / 2;
  VerifyingKey verifier_;
  std::vector<Buffer> signatures_;
  std::size_t verified_ = 0;
};

// The slowest leaf of the first tree over the median one. One timing can catch an interrupt or a busy
// neighbour, so the period that holds the record is signed again, and each leaf keeps its least time.
double slowest_over_median_leaf(const OneTimeSubject& subject) {
  struct Period {
    Buffer state;
    std::vector<double> seconds;
    double slowest = 0;
    int tries = 0;
  };
  const auto time_leaves = [&](Period& period) {
    SigningKey key = SigningKey::load(subject.scheme(), period.state);
    period.seconds.resize(key.signatures_left(), HUGE_VAL);
    for (double& least : period.seconds) least = std::min(least, seconds_for([&] { key.sign(kMessage); }));
    period.slowest = std::ranges::max(period.seconds);
    ++period.tries;
    key.update();
    return to_buffer(key.serialise().expose());
  };

  std::vector<Period> periods(subject.periods_in_first_tree());
  Buffer state = to_buffer(subject.first_state());
  for (Period& period : periods) {
    period.state = std::move(state);
    state = time_leaves(period);
  }
  const auto record = [&]() -> Period& { return *std::ranges::max_element(periods, {}, &Period::slowest); };
  while (record().tries < 8) time_leaves(record());
  std::vector<double> all;
  for (const Period& period : periods) all.insert(all.end(), period.seconds.begin(), period.seconds.end());
  return record().slowest / median(all);
}

void print_hash_engines(double seconds_each) {
  const Buffer text(256 * kMessage.size());
  std::vector<Bytes> messages;
  while (messages.size() < 256) messages.push_back(item_at(text, messages.size(), kMessage.size()));
  std::vector<Digest> digests(messages.size());
  std::vector<Operation> operations;
  for (const HashEngine& engine : hash_engines())
    operations.emplace_back([&] { engine.hash(messages, digests); });
  const std::vector<double> seconds = time_in_turns(operations, seconds_each);
  Table table{{"SHA-256 engine", "256 messages of 200 bytes", "speed / OpenSSL's"}};
  for (std::size_t i = 0; i < seconds.size(); ++i) {
    table.push_back({std::string(hash_engines()[i].name) + (i == 0 ? " (in use)" : ""),
                     format_seconds(seconds[i]), fmt::format("{:.2f}", seconds.back() / seconds[i])});
  }
  print_table(table);
}

}  // namespace

void print_hash_based(unsigned height, double seconds_each) {
  show_activity("generating keys");
  // The paper found its times to depend on the levels alone, and has a row for this height too.
  const unsigned papers_height = std::min(height, 16U);
  std::array subjects{
      OneTimeSubject(fmt::format("fmtseq({})", height)),
      OneTimeSubject(fmt::format("fmtseq({},4,{},1)", papers_height, std::min(papers_height / 2, 7U))),
      OneTimeSubject(fmt::format("fmtseq-tcr({})", height))};
  std::array rsas{PlainRsa(3072), PlainRsa(2048)};

  show_activity("signing and verifying");
  std::vector<Operation> operations;
  const auto add = [&](auto& each) {
    operations.insert(operations.end(), {[&each] { each.sign(); }, [&each] { each.verify(); }});
  };
  std::ranges::for_each(subjects, add);
  std::ranges::for_each(rsas, add);
  const std::vector<double> seconds = time_in_turns(operations, seconds_each);
  enum Row : std::size_t { kOurs, kPapers, kTcr, kRsa3072, kRsa2048 };
  const auto sign = [&](std::size_t row) { return seconds[2 * row]; };
  const auto verify = [&](std::size_t row) { return seconds[2 * row + 1]; };

  Table times{{"scheme", "keygen", "sign", "online", "verify", "signature", "first state", "largest"}};
  for (const Row row : {kOurs, kPapers, kTcr}) {
    OneTimeSubject& subject = subjects[row];
    const SchemePtr scheme = subject.scheme();
    times.push_back({scheme->spec(), format_seconds(subject.keygen()), format_seconds(sign(row)),
                     format_seconds(subject.online_seconds()), format_seconds(verify(row)),
                     std::to_string(scheme->signature_size(0)), std::to_string(subject.first_state().size()),
                     std::to_string(SigningKey::load(scheme, subject.first_state()).max_serialised_size())});
  }
  times.push_back(
      {"RSA-3072", "", format_seconds(sign(kRsa3072)), "", format_seconds(verify(kRsa3072)), "384"});
  times.push_back(
      {"RSA-2048", "", format_seconds(sign(kRsa2048)), "", format_seconds(verify(kRsa2048)), "256"});

  show_activity("signing with every leaf");
  Table ratios{{"ratio", "measured", "target", ""}};
  const auto add_paper = [&](const char* what, double ratio, double paper) {
    ratios.push_back({what, fmt::format("{:.2f}", ratio), fmt::format("paper: {:g}", paper)});
  };
  add_target(ratios, "fmtseq signing speed / RSA-3072's", sign(kRsa3072) / sign(kOurs), Bound::kAtLeast, 10);
  add_target(ratios, "fmtseq verifying speed / RSA-3072's", verify(kRsa3072) / verify(kOurs), Bound::kAtLeast,
             2);
  add_target(ratios, "fmtseq signing time, slowest leaf / median", slowest_over_median_leaf(subjects[kOurs]),
             Bound::kUnder, 1.5);
  add_paper("4 levels: signing speed / RSA-2048's", sign(kRsa2048) / sign(kPapers), 35);
  add_paper("4 levels: verifying speed / RSA-2048's", verify(kRsa2048) / verify(kPapers), 5);
  add_paper("fmtseq-tcr signing speed / fmtseq's", sign(kOurs) / sign(kTcr), 2);

  for (const Table& table : {times, ratios}) {
    print_table(table);
    fmt::print("\n");
  }
  print_hash_engines(seconds_each);
}

}  // namespace ratchetlog::sign::bench
