#include "daemon/mirror/mirrored_log.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "daemon/files/file_name.hpp"
#include "daemon/seal/folder.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/whole_file.hpp"
#include "schema/log/chain/handover.hpp"

namespace ratchetlog::mirror {
namespace {

// Two mirrors want one log only for a moment, when one takes it over from the other.
Descriptor lock_file(const std::filesystem::path& path) {
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, kGroupMayRead));
  if (!file) fail_on(path);
  if (!lock_within(5 * kSecond, file, path)) throw Error("{}: held by another mirror", path.string());
  return file;
}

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
    : out_(std::move(out)), name_(std::move(name)), lock_(lock_file(notes_folder(out_) / (name_ + ".lock"))) {
  while (std::filesystem::exists(file_of(branches_.size())))
    branches_.emplace_back(file_of(branches_.size()));
  has_grown_.resize(std::max(branches_.size(), kMaxForks + 1));
}

std::filesystem::path MirroredLog::file_of(std::size_t branch) const {
  return out_ / (branch == 0 ? name_ + ".db" : fmt::format("{}.fork-{}.db", name_, branch));
}

MirroredLog::Outcome MirroredLog::add(Arrival& arrival) {
  std::size_t chosen = 0;
  Branch::Fit best = Branch::Fit::kContradicts;
  for (std::size_t index = 0; index < branches_.size(); ++index) {
    const Branch::Fit fit = branches_[index].fit(arrival);
    if (fit > std::exchange(best, std::max(best, fit))) chosen = index;
  }
  if (best == Branch::Fit::kHeld) return Outcome::kDuplicate;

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
  return leaves_hole ? Outcome::kStoredAfterHole : Outcome::kStored;
}

// It gets its name only with a seal in it: an empty store would read as an emptied one.
MirroredLog::Outcome MirroredLog::start_branch(const Arrival& arrival) {
  if (!arrival.parcel.batch.leaves_if_whole()) return Outcome::kAltered;
  commit();
  std::vector<KeyRow> lineage;
  for (Branch& branch : branches_) {
    std::vector<KeyRow> rows = lineage_of(branch.queries(), arrival.key->file().first_period());
    if (!rows.empty() && rows.back().file.identity() == arrival.key->identity()) lineage = std::move(rows);
  }

  const std::filesystem::path draft = notes_folder(out_) / (name_ + ".draft");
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

  const std::filesystem::path file = file_of(branches_.size());
  remove_with_side_files(file);
  rename_draft(draft, file, IfPresent::kReplace);
  branches_.emplace_back(file);
  return Outcome::kStored;
}

void MirroredLog::commit() {
  for (Branch& branch : branches_) branch.commit();
}

Branch::Amended MirroredLog::amend(const wire::Addendum& addendum, const KeySuccession& keys) {
  const auto* order = std::get_if<Redaction>(&addendum.content);
  Branch::Amended most = Branch::Amended::kNotHere;
  for (Branch& branch : branches_) {
    most =
        std::max(most, order != nullptr ? branch.redact(*order, keys)
                                        : branch.attest(std::get<wire::SealAttestations>(addendum.content)));
  }
  return most;
}

MirrorStatus MirroredLog::glance(Micros now) {
  MirrorStatus status{.forks = std::max<std::size_t>(branches_.size(), 1) - 1};
  for (std::size_t index = 0; index < branches_.size(); ++index) {
    const std::optional<SealRow> newest = branches_[index].queries().newest_seal();
    if (!newest || !newest->sound) throw Error("{}: the last seal is damaged", file_of(index).string());
    status.seals = std::max(status.seals, newest->seal.number + 1);
    status.records = std::max(status.records, newest->seal.end_seq());
    // A seal that is dated ahead must not buy its host silence.
    const Micros heard_at =
        std::min(newest->seal.sealed_at, has_grown_[index] ? now : modified_at(file_of(index)));
    if (heard_at < status.heard_at) continue;
    const std::optional<SealRow> closing = branches_[index].last_closing_seal();
    status.heard_at = heard_at;
    status.deadline = closing ? closing->seal.deadline : std::nullopt;
    status.stopped = newest->seal.stops();
  }
  for (Branch& branch : branches_) branch.release_memory();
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

MirrorStatus MirroredLog::survey(const std::map<Digest, LogKeyPtr>& keys, const sign::Registry& registry,
                                 Micros now, std::size_t jobs) {
  MirrorStatus status = glance(now);
  if (branches_.empty()) return status;

  branches_.clear();
  std::vector<LogKeyPtr> trusted;
  trusted.reserve(keys.size());
  for (const auto& [identity, key] : keys) trusted.push_back(key);
  status.verdict = check_store(file_of(0), notes_folder(out_) / (name_ + ".whole"), std::move(trusted),
                               registry, now, jobs);
  return status;
}

std::map<Digest, std::int64_t> MirroredLog::list_successors() {
  std::map<Digest, std::int64_t> successors;
  for (Branch& branch : branches_) {
    for (std::int64_t period = 0; const auto row = branch.queries().key_row_after(period);) {
      period = row->file.first_period();
      if (!row->file.is_fresh()) successors[row->file.identity()] = period;
    }
  }
  return successors;
}

std::optional<PublicKeyFile> MirroredLog::find_key(std::int64_t period, const Digest& identity) {
  for (Branch& branch : branches_) {
    std::optional<PublicKeyFile> key = branch.queries().key_for(period);
    if (key && key->identity() == identity) return key;
  }
  return std::nullopt;
}

}  // namespace ratchetlog::mirror
