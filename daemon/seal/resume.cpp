#include "daemon/seal/resume.hpp"

#include <bit>

#include "schema/log/chain/log_key.hpp"

namespace ratchetlog {
namespace {

// The newest seals, oldest first, back to one that keeps the frontier.
std::vector<SealRow> recent_seals(StoreQueries& store) {
  std::vector<SealRow> rows;
  for (auto row = newest_readable_seal(store); row && std::ssize(rows) <= ChainHead::kSealsPerFrontier;) {
    const std::int64_t number = row->seal.number;
    const bool is_enough = number <= 0 || (row->sound && row->seal.keeps_frontier);
    rows.push_back(std::move(*row));
    if (is_enough) break;
    row = newest_readable_seal(store, number - 1);
  }
  std::ranges::reverse(rows);
  return rows;
}

// If the last rows cannot be read, those before them still keep their numbers.
std::int64_t last_readable_seq(StoreQueries& store, std::int64_t sealed) {
  if (const auto last = store.last_seq()) return *last;
  std::int64_t last = -1;
  for (std::optional<RowSpan> rest = RowSpan{.first = sealed}; rest;) {
    const Page<RecordRow> page = store.records(*rest);
    if (!page.rows.empty()) last = page.rows.back().seq;
    rest = page.rest;
  }
  return last;
}

bool is_authentic(SealRow& row, const Signer& signer, StoreQueries& store, const sign::Registry& registry) {
  if (!row.sound) return false;
  const bool is_ours = row.seal.period >= signer.public_key().first_period();
  const auto key = is_ours ? signer.public_key() : store.key_for(row.seal.period);
  return key && LogKey(*key, registry).authenticate(row.seal, row.signature);
}

// Only the signed root of the last seal says whether these unsigned hashes are right.
std::optional<merkle::Range> rebuild_tree(std::span<const SealRow> rows, const Seal& last,
                                          StoreQueries& store) {
  auto tree = merkle::Range::frontier(static_cast<std::uint64_t>(rows.front().seal.end_seq()),
                                      rows.front().attachments.frontier);
  if (!tree) return std::nullopt;
  for (const SealRow& row : rows.subspan(1)) {
    const auto leaves = store.leaves(row);
    if (leaves) tree->append(merkle::Range::of_leaves(tree->end(), *leaves));
  }
  return tree->end() == static_cast<std::uint64_t>(last.end_seq()) && tree->root() == last.root
             ? tree
             : std::nullopt;
}

// Stands in for a tree that is lost, so that later records can still be added to one.
merkle::Range blank_tree(std::int64_t records) {
  const auto size = static_cast<std::uint64_t>(records);
  return *merkle::Range::frontier(size,
                                  Buffer(static_cast<std::size_t>(std::popcount(size)) * sizeof(Digest)));
}

void require_key_not_behind(const Folder& folder, Resumption& state, KeyFiles& key_files,
                            const std::vector<SealRow>& rows, const sign::Registry& registry) {
  const auto behind = [&](std::int64_t store_period) {
    return UnusableKey(fmt::format(
        "{}: the key is at period {} but the store has reached period {}, so this is an old copy of the key",
        folder.secret_key().string(), state.signer.period(), store_period));
  };
  const Seal* newest = !rows.empty() && rows.back().sound ? &rows.back().seal : nullptr;
  if (newest != nullptr && newest->period > state.signer.period()) throw behind(newest->period);

  const std::optional<Seal>& last = state.last_seal;
  if (!last || last->period != state.signer.period()) return;
  const auto row =
      std::ranges::find(rows, last->number, [](const SealRow& each) { return each.seal.number; });
  if (!last->closes() && state.signer.predates(row->signature)) {
    throw UnusableKey(
        fmt::format("{}: seal {} used a one-time key that is still unspent here, so this is an "
                    "old copy of the key",
                    folder.secret_key().string(), last->number));
  }

  if (!last->extensions.successor) return;
  std::optional<Signer> successor = key_files.load_staged(*last->extensions.successor, registry);
  if (!successor) throw behind(last->next_period());
  state.signer = std::move(*successor);
}

bool is_fresh_after(const Seal& last, const Signer& signer) {
  const PublicKeyFile& key = signer.public_key();
  return key.is_fresh() && signer.period() == key.first_period() && key.succession->follows == last.hash();
}

bool key_fits_after(const Seal& last, const Signer& signer) {
  return is_fresh_after(last, signer) || signer.period() <= last.next_period();
}

// The store was settled before the closing seal was saved, so only tampering or damage can have moved its
// end.
void take_up_pending_closing(const Folder& folder, Resumption& state, const sign::Registry& registry) {
  const std::optional<PendingClosing>& pending_closing = state.signer.pending_closing();
  ChainHead& head = state.head;
  if (!pending_closing || state.signer.period() < head.next.period) return;
  const Seal& seal = pending_closing->seal;
  if (seal.number == head.next.number && seal.previous == head.next.previous &&
      seal.first_seq == head.next.seq && seal.root == head.tree.root()) {
    if (!pending_closing->successor.empty())
      state.next_signer =
          Signer::from_file(SecretKeyFile::decode(pending_closing->successor.expose()), registry);
    return;
  }

  const std::string cause = "the store did not end where the period's last one-time key had to close it";
  if (state.signer.periods_left() == 0)
    throw UnusableKey(fmt::format("{}: {}", folder.secret_key().string(), cause));
  state.signer.update();
  head.next.period = state.signer.period();
  if (!state.discontinuity) state.discontinuity = cause;
}

}  // namespace

std::optional<SealRow> newest_readable_seal(StoreQueries& store, std::int64_t at_most) {
  std::optional<SealRow> newest = store.newest_seal(at_most);
  if (newest) return newest;
  // Halving finds a seal just before some damage. There may be more seals after that damage.
  std::int64_t low = 0;
  for (std::int64_t high = std::min(at_most, kMaxOrdinal); low < high;) {
    const std::int64_t middle = high - (high - low) / 2;
    const std::optional<SealRow> row = store.oldest_seal(middle);
    row && row->seal.number <= high ? void(low = row->seal.number) : void(high = middle - 1);
  }
  for (std::optional<RowSpan> rest = RowSpan{low, at_most}; rest && rest->first <= at_most;) {
    Page<SealRow> page = store.seals(*rest);
    if (!page.rows.empty()) newest = std::move(page.rows.back());
    rest = page.rest;
  }
  return newest;
}

std::int64_t number_after(std::int64_t number, const Folder& folder) {
  if (number >= kMaxOrdinal / 2) {
    throw Error("{}: holds a row with the impossible number {}; check it with 'ratchetlog verify'",
                folder.store().string(), number);
  }
  return std::max<std::int64_t>(number + 1, 0);
}

Resumption resume(const Folder& folder, Signer signer, KeyFiles& key_files, TailFile& tail,
                  StoreQueries& store, const sign::Registry& registry) {
  const auto claimed = store.key_for(0);
  if (claimed && claimed->log() != signer.public_key().log()) {
    throw Error("{}: belongs to another log than {}", folder.store().string(), folder.secret_key().string());
  }

  Resumption state{std::move(signer)};
  std::vector<SealRow> rows = recent_seals(store);
  for (auto row = rows.rbegin(); row != rows.rend() && !state.last_seal; ++row) {
    if (is_authentic(*row, state.signer, store, registry)) state.last_seal = row->seal;
  }
  require_key_not_behind(folder, state, key_files, rows, registry);

  const std::optional<Seal>& last = state.last_seal;
  const bool ends_soundly = last && last->number == rows.back().seal.number;
  ChainHead& head = state.head;
  if (last)
    head = {.next = ChainPosition::after(*last, last->hash()),
            .pruned_before = last->extensions.pruned_before};
  head.next.period = std::max(head.next.period, state.signer.period());
  head.next.seq = std::max(head.next.seq, number_after(last_readable_seq(store, head.next.seq), folder));
  if (!ends_soundly && !rows.empty()) {
    head.next.number = number_after(rows.back().seal.number, folder);
    head.next.previous = {};
  }
  for (const SealRow& row : rows) {
    for (const auto& [name, place] : row.seal.extensions.bookmarks) head.bookmarks[name] = place;
    if (!keeps_step_key(row.seal)) head.step_key = row.seal.extensions.step.next_key;
  }

  const bool has_unsealed_rows = last && head.next.seq > last->end_seq();
  const auto tree = ends_soundly && !has_unsealed_rows && rows.front().sound
                        ? rebuild_tree(rows, *last, store)
                        : std::nullopt;
  head.tree = tree.value_or(blank_tree(head.next.seq));
  // So that the first closing seal keeps the frontier, whatever came before.
  head.records_since_frontier = 1;

  if (rows.empty()) {
    state.discontinuity = "the store was missing or held no seals";
  } else if (!ends_soundly) {
    state.discontinuity = "the store's last seal was damaged";
  } else if (!key_fits_after(*last, state.signer)) {
    state.discontinuity = fmt::format("the key was at period {}, but the store ended in period {}",
                                      state.signer.period(), last->next_period());
  } else if (!tail.recover(last->tail, store)) {
    state.discontinuity = "the proof of the store's end was missing or did not fit";
  } else if (has_unsealed_rows) {
    state.discontinuity = "the store held records that no seal covers";
  } else if (!tree) {
    state.discontinuity = "the hashes kept with the last seals were damaged";
  }
  take_up_pending_closing(folder, state, registry);
  return state;
}

void resume_step_keys(Resumption& state, StepFile& steps, StoreQueries& store) {
  // After a break, and with a fresh key, whoever knows the old step keys must not know the new ones.
  std::optional<StepPublicKey>& in_force = state.head.step_key;
  if (state.discontinuity || (state.last_seal && is_fresh_after(*state.last_seal, state.signer)))
    in_force.reset();
  if (in_force && steps.recover(*in_force, store)) return;

  // A closing seal that is still to be committed may begin a chain.
  const std::optional<PendingClosing>& pending = state.signer.pending_closing();
  const auto begun = pending ? pending->seal.extensions.step.next_key : std::nullopt;
  const bool is_lost = std::exchange(in_force, std::nullopt) || (begun && !steps.recover(*begun, store));
  if (is_lost && !state.discontinuity)
    state.discontinuity = "the step key in force was lost or already spent";
}

}  // namespace ratchetlog
