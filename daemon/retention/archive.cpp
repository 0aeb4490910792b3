#include "daemon/retention/archive.hpp"

#include "daemon/files/file_name.hpp"
#include "schema/chain/continuity.hpp"
#include "schema/chain/handover.hpp"
#include "schema/folder_listing.hpp"
#include "schema/new_file.hpp"
#include "schema/store/read_only_store.hpp"

namespace ratchetlog {
namespace {

std::filesystem::path unused_name(const ArchiveJob& job) {
  const std::string name = as_file_name(job.key.name.substr(0, 100));
  const std::string stem = fmt::format("{}-{:010}-{:010}", name, job.periods.first, job.periods.last);
  // A crash may have come between an archive and its prune.
  for (int copy = 1;; ++copy) {
    auto path = job.destination / (copy == 1 ? stem + ".db" : fmt::format("{}.{}.db", stem, copy));
    if (!std::filesystem::exists(path)) return path;
  }
}

// The first key and the fresh ones.
std::vector<LogKeyPtr> keys_in(const ArchiveJob& job, const sign::Registry& registry) {
  std::vector<LogKeyPtr> keys{std::make_shared<LogKey>(job.key, registry)};
  for (const auto& file : std::filesystem::directory_iterator(job.folder.path)) {
    if (!is_public_key_name(file.path().filename().string())) continue;
    PublicKeyFile key = PublicKeyFile::load(file);
    if (key.log() == job.key.log()) keys.push_back(std::make_shared<LogKey>(std::move(key), registry));
  }
  return keys;
}

class ArchiveCheck {
 public:
  ArchiveCheck(const std::filesystem::path& path, KeySuccession keys)
      : archive_(path), keys_(std::move(keys)) {}

  void run(RowSpan seals, const std::function<void()>& keep_going) {
    for (std::int64_t number = seals.first; number <= seals.last; number = position_->number) {
      keep_going();
      std::optional<SealRow> row = archive_.queries.oldest_seal(number);
      if (!row || !row->sound || !holds(*row))
        throw DamagedSlice("seal {} or its records do not verify", number);
    }
  }

 private:
  bool holds(SealRow& row) {
    const Seal& seal = row.seal;
    if (!position_) {
      for (const KeyRow& each : lineage_of(archive_.queries, seal.period))
        static_cast<void>(follow_handover(keys_, each));
    }
    const LogKeyPtr key = keys_.key_for(seal.period);
    const auto hash = key ? key->authenticate(row.seal, row.signature) : std::nullopt;
    if (!hash) return false;
    const Link link = position_ ? link_between(*position_, seal, key->file()) : Link::kUnbroken;
    position_ = ChainPosition::after(seal, *hash);
    if (seal.extensions.successor && keys_.follow(seal, *key, archive_.queries.key_for(seal.next_period())))
      return false;
    const std::optional<SealedBatch> batch = archive_.queries.batch(row);
    return (link == Link::kUnbroken || link == Link::kDiscontinuity) && batch && batch->leaves_if_whole() &&
           keys_.allows(batch->redactions, seal);
  }

  ReadOnlyStore archive_;
  KeySuccession keys_;
  std::optional<ChainPosition> position_;
};

}  // namespace

std::filesystem::path write_archive(const ArchiveJob& job, const StoreReader& source,
                                    const sign::Registry& registry, const std::function<void()>& keep_going) {
  std::error_code ignored;  // Making the file names the cause.
  std::filesystem::create_directories(job.destination, ignored);
  std::filesystem::path path = unused_name(job);
  NewFile file(path, kGroupMayRead);
  try {
    copy_slice({&source, 1}, {.seals = job.seals, .on_copied = [&](const Seal&) { keep_going(); }},
               file.draft());
    ArchiveCheck(file.draft(), KeySuccession(keys_in(job, registry), registry)).run(job.seals, keep_going);
  } catch (const DamagedSlice& damage) {
    throw Error("nothing is archived or pruned, as {}; run 'ratchetlog verify'", damage.what());
  }
  file.publish();
  return path;
}

}  // namespace ratchetlog
