// With many busy logs, a commit for each in every flush is more than a disk can take. A flush then checks
// the parcels and adds them to open transactions, but syncs only the journal. The commits follow in turns.
//
// A transaction may be lost at any time, by a crash, a failure or the closing of its store. The next write to
// that log then begins with its entries in the journal.
#include "daemon/mirror/mirror.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/parallel.hpp"
#include "schema/wire/piece.hpp"

namespace ratchetlog::mirror {
namespace {

// The journal's entries and the stores' unwritten pages each take about this much memory at most.
constexpr std::size_t kMostJournalBytes = 40 << 20;

// When nothing has been journaled for this long, the rest is committed as fast as it can be.
constexpr Micros kLullAfter = 100 * kMillisecond;
constexpr std::size_t kCommittedAtOnce = 32;

}  // namespace

void Mirror::open_journal() {
  journal_ = Journal::open(options_.out, options_.warn);
  if (!journal_) {
    return options_.warn(
        fmt::format("warning: another mirror has the journal of {}, so this one is slow with many hosts",
                    options_.out.string()));
  }
  for (const auto& [identity, entries] : journal_->entries()) {
    if (logs_.contains(identity)) continue;
    options_.warn(fmt::format("warning: the journal keeps {} seals of the log {:.16}, until its key is in {}",
                              entries.size(), to_hex(identity), options_.keys.string()));
  }
}

bool Mirror::has_room_in_journal() const { return journal_ && journal_->bytes() < kMostJournalBytes; }

// A new key must be in the store before the seals that it signs are replayed.
bool Mirror::suits_journal(const WatchedLog& log) {
  std::size_t bytes = 0;
  for (const Arrival& arrival : log.pending) {
    if (arrival.piece.empty() || arrival.parcel.seal().extensions.successor) return false;
    bytes += arrival.piece.size();
  }
  return !log.stall && bytes <= Arrival::kMostJournaled;
}

bool Mirror::needs_replay(const WatchedLog& log) const {
  return !log.is_uncommitted() && journal_ && journal_->entries().contains(log.identity);
}

std::optional<std::size_t> Mirror::replay(WatchedLog& log) {
  if (!needs_replay(log)) return 0;
  std::vector<Arrival> later = std::exchange(log.pending, {});
  bool is_whole = true;
  for (const JournalEntry& entry : journal_->entries().at(log.identity)) {
    const std::optional<wire::Piece> piece = wire::Piece::decode(entry.piece);
    if (!piece || !piece->seal || piece->seal->log != log.identity) {
      refuse(Refusal::kMalformed);
      continue;
    }
    Arrival arrival{.arrived_at = entry.arrived_at};
    const Authentication result = authenticate(arrival, *piece->seal, piece->signature);
    if (result == Authentication::kAuthentic) enqueue(std::move(arrival), piece->contents);
    if (result == Authentication::kUnknownKey && log.stall && feed_.has_unwritten(log.identity))
      is_whole = false;
  }
  const std::size_t replayed = log.pending.size();
  if (!is_whole) log.pending.clear();
  std::ranges::move(later, std::back_inserter(log.pending));
  return is_whole ? std::optional(replayed) : std::nullopt;
}

bool Mirror::journal(const std::vector<WatchedLog*>& logs) {
  if (logs.empty()) return true;
  const Micros now = clock_.since_boot();
  journaled_at_ = now;
  for (WatchedLog* log : logs) {
    if (!log->open->uncommitted_since) log->open->uncommitted_since = now;
    for (Arrival& arrival : log->pending)
      journal_->add({log->identity, arrival.arrived_at, std::move(arrival.piece)});
  }
  try {
    journal_->sync();
    journal_failure_.clear();
    return true;
  } catch (const Error& error) {
    if (std::exchange(journal_failure_, error.what()).empty())
      options_.warn("warning: writing each store by itself, as the journal fails: " + journal_failure_);
    return false;
  }
}

void Mirror::note_committed(WatchedLog& log) {
  if (log.open) log.open->uncommitted_since.reset();
  if (journal_) journal_->release(log.identity);
}

void Mirror::commit(const std::vector<WatchedLog*>& logs) {
  std::vector<std::optional<std::string>> failures(logs.size());
  for_each_index(logs.size(), kWriters, [&](std::size_t index) {
    try {
      logs[index]->open->stores->commit();
    } catch (const std::exception& error) {
      failures[index] = error.what();
      logs[index]->open.reset();
    }
  });
  for (std::size_t index = 0; index < logs.size(); ++index)
    failures[index] ? stall(*logs[index], *failures[index]) : note_committed(*logs[index]);
}

std::vector<WatchedLog*> Mirror::uncommitted_logs() {
  std::vector<WatchedLog*> found;
  for (auto& [identity, log] : logs_) {
    if (log.is_uncommitted()) found.push_back(&log);
  }
  return found;
}

void Mirror::commit_all() {
  commit(uncommitted_logs());
  journaled_at_.reset();
}

std::optional<Micros> Mirror::commit_some() {
  if (!journaled_at_) return std::nullopt;
  const Micros now = clock_.since_boot();
  std::vector<WatchedLog*> due = uncommitted_logs();
  const bool is_lull = now - *journaled_at_ >= kLullAfter;
  const std::size_t count = std::min(due.size(), is_lull ? kCommittedAtOnce : commits_.allowed(now));
  if (count == due.size()) journaled_at_.reset();
  std::ranges::partial_sort(due, due.begin() + static_cast<std::ptrdiff_t>(count), {},
                            [](const WatchedLog* log) { return log->open->uncommitted_since; });
  due.resize(count);
  commit(due);
  commits_.use(count, now);
  if (!journaled_at_) return std::nullopt;
  return is_lull ? 0 : std::max<Micros>(commits_.next_at() - clock_.since_boot(), 0);
}

}  // namespace ratchetlog::mirror
