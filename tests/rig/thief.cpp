#include "tests/rig/thief.hpp"

#include "schema/base/codecs.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog::test {
namespace {

Signer steal_key(TestLog& log) {
  log.crash();
  return Signer::from_file(load_secret_key(log.folder.secret_key()), log.registry);
}

StepKey steal_step_key(const TestLog& log) {
  return StepKey(bytes_of(log.image().at("secret.key.step")).first(StepKey::kSeedSize));
}

}  // namespace

Thief::Thief(TestLog& log) : log_(log), signer_(steal_key(log)), step_key_(steal_step_key(log)) {
  cut_from(kMaxOrdinal);
}

void Thief::cut_from(std::int64_t number) {
  log_.sql(
      fmt::format("DELETE FROM records WHERE seq >= (SELECT first_seq FROM seals WHERE number = {0});"
                  "DELETE FROM seals WHERE number >= {0}; DELETE FROM key_paths WHERE period NOT IN (SELECT "
                  "period FROM seals)",
                  number));

  head_ = ChainHead();
  StoreWriter store(log_.folder.store(), log_.host.sqlite_vfs());
  for (std::optional<RowSpan> rest = RowSpan(); rest;) {
    Page<SealRow> page = store.queries().seals(*rest);
    for (SealRow& row : page.rows) {
      const PublicKeyFile key = store.queries().key_for(row.seal.period).value();
      row.seal.log = key.log();
      row.seal.key = key.identity();
      head_.next = ChainPosition::after(row.seal, row.seal.hash());
      if (!keeps_step_key(row.seal)) head_.step_key = row.seal.extensions.step.next_key;
      head_.tree.append(merkle::Range::of_leaves(
          head_.tree.end(), merkle::split_digests(store.queries().stored_leaves(row)).value()));
    }
    rest = page.rest;
  }
  head_.records_since_frontier = 1;
}

bool Thief::find_step_key(const std::set<Digest>& candidates) {
  const auto seed = std::ranges::find_if(
      candidates, [&](const Digest& each) { return StepKey(each).public_key() == head_.step_key; });
  if (seed != candidates.end()) step_key_.emplace(*seed);
  return seed != candidates.end();
}

bool Thief::prove_end(const std::set<Digest>& candidates) {
  const Digest tail =
      StoreWriter(log_.folder.store(), log_.host.sqlite_vfs()).queries().newest_seal().value().seal.tail;
  const std::string secrets = log_.image().at("log.db-tail");
  const auto token = std::ranges::find_if(
      candidates, [&](const Digest& each) { return !opening_secret(tail, each, bytes_of(secrets)).empty(); });
  if (token != candidates.end()) log_.sql(fmt::format("UPDATE tail SET token = x'{}'", to_hex(*token)));
  return token != candidates.end();
}

// He needs no stolen secret to end the log in his own seal: he makes one up.
void Thief::commit(SealDraft draft, const Change& change) {
  Seal& seal = draft.commit.seal;
  seal.period = signer_.period();
  if (change) change(seal);
  seal.run = head_.next.continues_run(seal) ? head_.next.run : seal.number;

  // He signs with the step key that he has, whether or not it is the one in force.
  if (step_key_) draft.head.step_key = step_key_->public_key();
  const bool is_idle = step_key_ && imitates_idle_log_ && draft.is_idle_closing(*step_key_);
  sign::Secret opening = sign::Secret::copy_of(
      ByteWriter().bytes(log_.host.random_digest()).bytes(log_.host.random_digest()).view());
  if (is_idle) opening = step_key_->sign_unrepeatably(idle_closing_message(seal), opening.expose());
  draft.commit.copied_secret = opening.expose().last(kPeriodSecretSize);
  draft.complete({ByteReader(opening.expose()).digest(), draft.commit.copied_secret},
                 step_key_ && !is_idle ? &*step_key_ : nullptr);
  draft.sign(signer_);
  draft.commit.keys.push_back(&signer_.public_key());
  StoreWriter(log_.folder.store(), log_.host.sqlite_vfs()).commit(draft.commit);
  head_ = std::move(draft.head);
  if (step_key_ && !is_idle) step_key_ = step_key_->next_after(seal.tail);
}

void Thief::write(const std::string& text, Micros time, const Change& change, SealKind kind) {
  Arena arena;
  const std::array records{full_record(text, time, arena)};
  commit(head_.draft_batch(
             signer_, time, kind,
             PreparedRecords::of(head_.next.seq, records, log_.host.random_digest(), Layout::kRows), {}),
         change);
}

void Thief::close(Micros time, std::optional<Micros> deadline, const Change& change) {
  commit(head_.draft_closing(signer_, time, {deadline}), change);
  signer_.update();
}

void Thief::hand_over(Micros time, const std::function<void(PublicKeyFile&)>& change) {
  PublicKeyFile description = signer_.public_key();
  description.succession = Succession{description.log(), period() + 1};
  if (change) change(description);
  Signer successor(description, sign::SigningKey::generate(signer_.scheme(), random_seed(log_.host)));

  commit(
      head_.draft_closing(signer_, time, {.deadline = time + kMinute, .successor = &successor.public_key()}),
      {});
  signer_ = std::move(successor);
}

void Thief::prune_before(std::int64_t period, Micros time) {
  head_.pruned_before = period;
  close(time, time + kMinute);
  log_.sql(
      fmt::format("DELETE FROM records WHERE seq < (SELECT max(first_seq) FROM seals "
                  "WHERE period < {0} AND kind = 'closing');"
                  "DELETE FROM seals WHERE period < {0} AND kind != 'closing'",
                  period));
}

}  // namespace ratchetlog::test
