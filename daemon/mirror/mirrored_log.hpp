// All that a mirror's folder holds of one log: its store, and one more for each side of a fork. It is open,
// and locked against other mirrors, only while this object lives.
#pragma once

#include <deque>

#include "daemon/mirror/branch.hpp"
#include "daemon/mirror/store_check.hpp"
#include "schema/base/descriptor.hpp"
#include "schema/store/mirror/folder.hpp"
#include "schema/wire/shipment.hpp"

namespace ratchetlog::mirror {

// What alarms are judged by.
struct MirrorStatus {
  std::int64_t seals = 0;  // One more than the highest number.
  std::int64_t records = 0;
  std::optional<Micros> heard_at;
  std::optional<Micros> deadline;  // None if the host has stopped, or has closed no period.
  bool stopped = false;
  StoreVerdict verdict;  // On its first store.
  std::size_t forks = 0;
};

// Its files' names start with this, which is safe whatever the log is called.
std::string file_stem_of(const PublicKeyFile& key);

// All calls throw Error.
class MirroredLog {
 public:
  static constexpr std::size_t kMaxForks = 8;

  enum class Outcome {
    kStored,
    kStoredAfterHole,
    kDuplicate,
    kAltered,
    kMisplaced,
    kInPackedHole,
    kTooManyForks
  };

  MirroredLog(std::filesystem::path out, std::string name);

  // Unpacks its records, unless its seal alone rules it out.
  Outcome add(Arrival& arrival);
  // With the times of arrival. It frees what memory it can, for a caller that keeps the stores open.
  void commit();

  // Requires that all seals are committed. Makes the change to each branch, and returns the most that came of
  // it.
  Branch::Amended amend(const std::function<Branch::Amended(Branch&)>& change);

  // All but the verdict.
  MirrorStatus glance(Micros now);

  // Each branch's last seal, and earlier ones at doubling distances.
  std::vector<wire::SealMark> marks();

  // Requires that all is committed. It closes the stores, so it is the last call.
  MirrorStatus survey(const std::map<Digest, LogKeyPtr>& keys, const std::set<Digest>& accepted,
                      const sign::Registry& registry, Micros now, std::size_t jobs = 1);

  // The first period of each key that a stored seal has named, by identity.
  std::map<Digest, std::int64_t> list_successors();

  std::optional<PublicKeyFile> find_key(std::int64_t period, const Digest& identity);

 private:
  std::filesystem::path file_of(std::size_t branch) const;
  Outcome start_branch(const Arrival& arrival);
  void note_time_of(const Arrival& arrival);

  std::filesystem::path out_;
  std::string name_;
  Descriptor lock_;
  std::deque<Branch> branches_;
  std::vector<bool> has_grown_;
  Digest identity_{};
  std::vector<SealArrival> unwritten_times_;
};

}  // namespace ratchetlog::mirror
