#include "daemon/mirror/mirrored_log.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "daemon/files/file_name.hpp"
#include "daemon/mirror/keep/files.hpp"
#include "daemon/seal/folder.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/whole_file.hpp"
#include "schema/log/chain/handover.hpp"

namespace ratchetlog::mirror {
namespace {

Micros modified_at(const std::filesystem::path& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 ? status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec / 1000
                                          : 0;
}

void remove_with_side_files(const std::filesystem::path& store) {
  for (const char* suffix : {"", "-journal", "-wal", "-shm"})
    std::filesystem::remove(store.string() + suffix);
}

}  // namespace

std::string file_stem_of(const PublicKeyFile& key) {
  return fmt::format("{}-{:.16}", as_file_name(key.name.substr(0, 80)), to_hex(key.log()));
}

MirroredLog::MirroredLog(std::filesystem::path out, std::string name)
    : out_(std::move(out)), name_(std::move(name)), lock_(lock_log(out_, name_, 5 * kSecond)) {
  while (std::filesystem::exists(file_of(branches_.size())))
    branches_.emplace_back(file_of(branches_.size()));
  has_grown_.resize(std::max(branches_.size(), kMaxForks + 1));
}

std::filesystem::path MirroredLog::file_of(std::size_t branch) const {
  return store_file(out_, name_, branch);
}

MirroredLog::Outcome MirroredLog::add(Arrival& arrival) {
  std::size_t chosen = 0;
  Branch::Fit best = Branch::Fit::kContradicts;
  for (std::size_t index = 0; index < branches_.size(); ++index) {
    const Branch::Fit fit = branches_[index].fit(arrival);
    if (fit > std::exchange(best, std::max(best, fit))) chosen = index;
  }
  if (best == Branch::Fit::kHeld || best == Branch::Fit::kPassed) return Outcome::kDuplicate;
  if (best == Branch::Fit::kInPackedHole) return Outcome::kInPackedHole;

  // Anyone can send a copy of a seal by another route, where it overtakes those before it.
  const bool leaves_hole =
      branches_.empty() ? arrival.parcel.seal().number > 0 : best == Branch::Fit::kAfterHole;
  if (leaves_hole && !arrival.by_own_route) return Outcome::kMisplaced;

  const bool needs_branch = best == Branch::Fit::kContradicts;
  if (needs_branch && branches_.size() > kMaxForks) return Outcome::kTooManyForks;

  if (!arrival.parcel.unpack_records()) return Outcome::kAltered;
  if (needs_branch) return start_branch(arrival);
  if (!branches_[chosen].add(arrival)) return Outcome::kAltered;
  has_grown_[chosen] = true;
  note_time_of(arrival);
  return leaves_hole ? Outcome::kStoredAfterHole : Outcome::kStored;
}

// It gets its name only with a seal in it: an empty store would read as an emptied one.
MirroredLog::Outcome MirroredLog::start_branch(const Arrival& arrival) {
  if (!arrival.parcel.batch.leaves_if_whole()) return Outcome::kAltered;
  commit();
  std::vector<KeyRow> lineage;
  for (Branch& branch : branches_) {
    branch.for_each_holder_of_keys([&](LogQueries& holder) {
      std::vector<KeyRow> rows = lineage_of(holder, arrival.key->file().first_period());
      if (!rows.empty() && rows.back().file.identity() == arrival.key->identity()) lineage = std::move(rows);
    });
  }
  const std::filesystem::path file = file_of(branches_.size());
  if (exists(segments_folder_of(file)))
    throw Error("{}: is left from a store that is gone; move it away too", segments_folder_of(file).string());

  const std::filesystem::path draft = mirror_notes_in(out_) / (name_ + ".draft");
  remove_with_side_files(draft);
  if (!Descriptor(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kGroupMayRead)))
    fail_on(draft);
  StoreWriter::create(draft, nullptr, Layout::kPacked);
  if (Branch branch(draft); branch.add(arrival, lineage)) {
    branch.commit();
  } else {
    return Outcome::kAltered;
  }
  if (std::filesystem::exists(draft.string() + "-wal")) throw Error("{}: cannot be written", draft.string());

  remove_with_side_files(file);
  rename_draft(draft, file, IfPresent::kReplace);
  branches_.emplace_back(file);
  note_time_of(arrival);
  return Outcome::kStored;
}

void MirroredLog::note_time_of(const Arrival& arrival) {
  identity_ = arrival.parcel.seal().log;
  unwritten_times_.push_back({arrival.parcel.seal().number, arrival.hash, arrival.arrived_at});
}

// The times go first. One without its seal is still true, but a seal without its time would never get one.
void MirroredLog::commit() {
  record_arrivals(out_, identity_, std::exchange(unwritten_times_, {}));
  for (Branch& branch : branches_) {
    branch.commit();
    branch.release_memory();
  }
}

Branch::Amended MirroredLog::amend(const std::function<Branch::Amended(Branch&)>& change) {
  Branch::Amended most = Branch::Amended::kNotHere;
  for (Branch& branch : branches_) most = std::max(most, change(branch));
  return most;
}

MirrorStatus MirroredLog::glance(Micros now) {
  MirrorStatus status{.forks = std::max<std::size_t>(branches_.size(), 1) - 1};
  for (std::size_t index = 0; index < branches_.size(); ++index) {
    const std::optional<Seal>& newest = branches_[index].newest_seal();
    if (!newest) throw Error("{}: the last seal is damaged", file_of(index).string());
    status.seals = std::max(status.seals, newest->number + 1);
    status.records = std::max(status.records, newest->end_seq());
    // A seal that is dated ahead must not buy its host silence.
    const Micros heard_at =
        std::min(newest->sealed_at, has_grown_[index] ? now : modified_at(file_of(index)));
    if (heard_at < status.heard_at) continue;
    const std::optional<Seal>& closing = branches_[index].last_closing_seal();
    status.heard_at = heard_at;
    status.deadline = closing ? closing->deadline : std::nullopt;
    status.stopped = newest->stops();
  }
  return status;
}

std::vector<wire::SealMark> MirroredLog::marks() {
  std::vector<wire::SealMark> marks;
  for (Branch& branch : branches_) {
    std::optional<SealRow> row = branch.queries().newest_seal();
    for (std::int64_t stride = 1; row && row->sound && stride < kMaxOrdinal; stride *= 2) {
      marks.push_back({row->seal.number, row->seal.tail});
      row = branch.queries().newest_seal(row->seal.number - stride);
    }
    branch.release_memory();
  }
  return marks;
}

MirrorStatus MirroredLog::survey(const std::map<Digest, LogKeyPtr>& keys, const std::set<Digest>& accepted,
                                 const sign::Registry& registry, Micros now, std::size_t jobs) {
  MirrorStatus status = glance(now);
  if (branches_.empty()) return status;

  branches_.clear();
  std::vector<LogKeyPtr> trusted;
  trusted.reserve(keys.size());
  for (const auto& [identity, key] : keys) trusted.push_back(key);
  status.verdict = check_store(file_of(0), mirror_notes_in(out_) / (name_ + ".whole"), std::move(trusted),
                               accepted, registry, now, jobs);
  return status;
}

std::map<Digest, std::int64_t> MirroredLog::list_successors() {
  std::map<Digest, std::int64_t> successors;
  for (Branch& branch : branches_) {
    branch.for_each_holder_of_keys([&](LogQueries& holder) {
      for (std::int64_t period = 0; const auto row = holder.key_row_after(period);) {
        period = row->file.first_period();
        if (!row->file.is_fresh()) successors[row->file.identity()] = period;
      }
    });
  }
  return successors;
}

std::optional<PublicKeyFile> MirroredLog::find_key(std::int64_t period, const Digest& identity) {
  std::optional<PublicKeyFile> found;
  for (Branch& branch : branches_) {
    branch.for_each_holder_of_keys([&](LogQueries& holder) {
      std::optional<PublicKeyFile> key = holder.key_for(period);
      if (key && key->identity() == identity) found = std::move(key);
    });
  }
  return found;
}

}  // namespace ratchetlog::mirror
