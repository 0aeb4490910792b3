#include "tests/rig/thief.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog::test {
namespace {

Signer steal_key(TestLog& log) {
  log.crash();
  return Signer::from_file(load_secret_key(log.folder.secret_key()), log.registry);
}

}  // namespace

Thief::Thief(TestLog& log) : log_(log), signer_(steal_key(log)) { cut_from(kMaxOrdinal); }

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
      head_.tree.append(merkle::Range::of_leaves(
          head_.tree.end(), merkle::split_digests(store.queries().stored_leaves(row)).value()));
    }
    rest = page.rest;
  }
  head_.records_since_frontier = 1;
}

// He needs no stolen secret to end the log in his own seal: he makes one up.
void Thief::commit(Commit& commit, Micros time, const Change& change) {
  const Digest secret = log_.host.random_digest();
  commit.seal.period = signer_.period();
  commit.copied_secret = secret;
  commit.keys.push_back(&signer_.public_key());
  if (change) change(commit.seal);
  head_.finish(commit, time, log_.host.random_digest(), secret, signer_);
  StoreWriter(log_.folder.store(), log_.host.sqlite_vfs()).commit(commit);
}

void Thief::write(const std::string& text, Micros time, const Change& change, SealKind kind) {
  Arena arena;
  const std::array records{full_record(text, time, arena)};
  Commit batch = head_.begin_batch(
      kind, PreparedRecords::of(head_.next.seq, records, log_.host.random_digest(), Layout::kRows), {});
  commit(batch, time, change);
}

void Thief::close(Micros time, std::optional<Micros> deadline, const Change& change) {
  Commit closing = head_.begin_closing(deadline);
  commit(closing, time, change);
  signer_.update();
}

void Thief::hand_over(Micros time, const std::function<void(PublicKeyFile&)>& change) {
  PublicKeyFile description = signer_.public_key();
  description.succession = Succession{description.log(), period() + 1};
  if (change) change(description);
  Signer successor(description, sign::SigningKey::generate(signer_.scheme(), random_seed(log_.host)));

  Commit closing = head_.begin_closing(time + kMinute);
  closing.seal.extensions.successor = successor.identity();
  closing.keys.push_back(&successor.public_key());
  commit(closing, time, {});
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
