// FMTseq against OpenSSL's RSA: the library's targets, and the comparison of Naor, Shenhav and Wool.
#include <openssl/md5.h>

#include <cmath>
#include <optional>

#include "libsign/bench/comparisons.hpp"
#include "libsign/bench/measure.hpp"
#include "libsign/bench/plain_rsa.hpp"
#include "libsign/bench/table.hpp"
#include "libsign/core/encoding.hpp"
#include "libsign/hashbased/one_time_key.hpp"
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

// The MD5 blocks of the paper's leaf: 264 commitments, and one hash over them. Its RC4 is left out.
void hash_as_the_papers_leaf() {
  const std::array<unsigned char, MD5_CBLOCK> block{};
  MD5_CTX hash;
  MD5_Init(&hash);
  for (int i = 0; i < 264 + 67; ++i) MD5_Transform(&hash, block.data());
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
      OneTimeSubject(fmt::format("fmtseq-tcr({})", height)),
      OneTimeSubject(fmt::format("fmtseq-short({})", height))};
  std::array rsas{PlainRsa(3072), PlainRsa(2048)};

  show_activity("signing and verifying");
  std::vector<Operation> operations;
  const auto add = [&](auto& each) {
    operations.insert(operations.end(), {[&each] { each.sign(); }, [&each] { each.verify(); }});
  };
  std::ranges::for_each(subjects, add);
  std::ranges::for_each(rsas, add);
  OneTimeKey scratch({});
  operations.emplace_back([&] { scratch.leaf_of({}, 0, Digest{}); });
  operations.emplace_back(hash_as_the_papers_leaf);
  const std::vector<double> seconds = time_in_turns(operations, seconds_each);
  enum Row : std::size_t { kOurs, kPapers, kTcr, kShort, kRsa3072, kRsa2048 };
  const double leaf = seconds[seconds.size() - 2];
  std::array<double, subjects.size()> online{};
  const auto sign = [&](std::size_t row) { return seconds[2 * row]; };
  const auto verify = [&](std::size_t row) { return seconds[2 * row + 1]; };

  Table times{{"scheme", "keygen", "sign", "online", "verify", "signature", "first state", "largest"}};
  for (const Row row : {kOurs, kPapers, kTcr, kShort}) {
    OneTimeSubject& subject = subjects[row];
    online[row] = subject.online_seconds();
    const SchemePtr scheme = subject.scheme();
    times.push_back({scheme->spec(), format_seconds(subject.keygen()), format_seconds(sign(row)),
                     format_seconds(online[row]), format_seconds(verify(row)),
                     std::to_string(scheme->signature_size(0)), std::to_string(subject.first_state().size()),
                     std::to_string(SigningKey::load(scheme, subject.first_state()).max_serialised_size())});
  }
  times.push_back(
      {"RSA-3072", "", format_seconds(sign(kRsa3072)), "", format_seconds(verify(kRsa3072)), "384"});
  times.push_back(
      {"RSA-2048", "", format_seconds(sign(kRsa2048)), "", format_seconds(verify(kRsa2048)), "256"});

  show_activity("signing with every leaf");
  Table targets{{"ratio", "measured", "target", ""}};
  add_target(targets, "fmtseq signing speed / RSA-3072's", sign(kRsa3072) / sign(kOurs), Bound::kAtLeast, 10);
  add_target(targets, "fmtseq verifying speed / RSA-3072's", verify(kRsa3072) / verify(kOurs),
             Bound::kAtLeast, 2);
  add_target(targets, "fmtseq signing time, slowest leaf / median", slowest_over_median_leaf(subjects[kOurs]),
             Bound::kUnder, 1.5);

  // The paper's times are in microseconds. Its online signing still derives the one-time key, which is a
  // leaf.
  constexpr double kLeaf = 235;
  const auto size = [&](Row row) { return static_cast<double>(subjects[row].scheme()->signature_size(0)); };
  Table ratios{{"ratio, with 4 levels and RSA-2048", "paper", "here"}};
  add_comparison(ratios, "signing speed / RSA's", 33800.0 / 954, sign(kRsa2048) / sign(kPapers));
  add_comparison(ratios, "  signing, in leaves", 954 / kLeaf, sign(kPapers) / leaf);
  add_comparison(ratios, "  RSA's signing, in leaves", 33800 / kLeaf, sign(kRsa2048) / leaf);
  add_comparison(ratios, "  the MD5 of the paper's leaf, in leaves", {}, seconds.back() / leaf);
  add_comparison(ratios, "online signing speed / RSA's", 33800 / kLeaf, sign(kRsa2048) / online[kPapers]);
  add_comparison(ratios, "  online signing, in leaves", 1, online[kPapers] / leaf);
  add_comparison(ratios, "verifying speed / RSA's", 600.0 / 114, verify(kRsa2048) / verify(kPapers));
  add_comparison(ratios, "  verifying, in leaves", 114 / kLeaf, verify(kPapers) / leaf);
  add_comparison(ratios, "  RSA's verifying, in leaves", 600 / kLeaf, verify(kRsa2048) / leaf);
  add_comparison(ratios, "fmtseq-tcr signing speed / fmtseq's", 2, sign(kOurs) / sign(kTcr));
  add_comparison(ratios, "fmtseq-short signature / fmtseq-tcr's", 80.0 / 128, size(kShort) / size(kTcr));

  for (const Table& table : {times, targets, ratios}) {
    print_table(table);
    fmt::print("\n");
  }
  print_hash_engines(seconds_each);
}

}  // namespace ratchetlog::sign::bench
