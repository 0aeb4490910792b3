#include "verifier/index/update.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <numeric>

#include "schema/base/new_file.hpp"
#include "schema/base/version.hpp"
#include "verifier/index/block_maker.hpp"
#include "verifier/index/coverage.hpp"

namespace ratchetlog::indexing {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kUsualBuilderMemory = 96 << 20;

// Waits for any other update of this log's index.
Descriptor lock_log_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw Error("{}: {}", folder.string(), failure.message());
  Descriptor lock(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0640));
  require_io(lock && flock(lock.get(), LOCK_EX) == 0, folder / "lock");
  return lock;
}

// The lock's time of modification says when the last update ended. If in doubt, a file has changed.
bool has_changed_since_last_update(const fs::path& file, const Descriptor& lock) {
  struct stat of_file {};
  struct stat of_lock {};
  return stat(file.c_str(), &of_file) != 0 || fstat(lock.get(), &of_lock) != 0 ||
         std::tie(of_file.st_ctim.tv_sec, of_file.st_ctim.tv_nsec) >=
             std::tie(of_lock.st_mtim.tv_sec, of_lock.st_mtim.tv_nsec);
}

// What is wrong with its pages, if anything.
std::optional<std::string> damage_in(const Part& part) {
  try {
    part.check_pages();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

class Updater {
 public:
  Updater(const fs::path& index, Verification& verification, const UpdateOptions& options)
      : verification_(verification),
        options_(options),
        lock_(lock_log_folder(folder_for_log(index, verification.log()))),
        old_(read_log_index(index, verification.log())) {}

  IndexUpdate run() {
    remove_abandoned_drafts(old_.folder, "");
    if (options_.rebuilds) {
      for (const Part& part : old_.parts) remove_file(part.name());
      for (const UnusableFile& file : old_.unusable) remove_file(file.path);
      old_ = {old_.folder};
    }
    remove_unusable_files();
    Coverage coverage = find_coverage(old_, verification_, Losses::kNoticed);
    if (coverage.conflict) {
      verification_.add_finding(*coverage.conflict);
      return {.was_refused = true};
    }
    reopen_last_block(coverage);
    kept_.resize(old_.parts.size());
    for (const auto* blocks : {&coverage.blocks, &coverage.beyond}) {
      for (const PlacedBlock& each : *blocks) kept_[each.part].set(each.place);
    }
    read_what_is_new(coverage);
    replace_old_parts();
    require_io(futimens(lock_.get(), nullptr) == 0, old_.folder / "lock");
    return result_;
  }

 private:
  // Reading all pages would cost in proportion to the whole index. Other damage shows when a page is used.
  void remove_unusable_files() {
    std::erase_if(old_.parts, [&](const Part& part) {
      const auto damage = has_changed_since_last_update(part.name(), lock_) ? damage_in(part) : std::nullopt;
      if (damage) old_.unusable.push_back({part.name(), *damage});
      return damage.has_value();
    });
    for (const UnusableFile& file : old_.unusable) {
      if (file.is_newer_format) throw NewerFormat("{}; or pass --rebuild", file.why);
    }
    for (const UnusableFile& file : old_.unusable) {
      remove_file(file.path);
      result_.notes.push_back(file.why + ", and was replaced");
    }
  }

  // Otherwise frequent updates would make tiny blocks, which take far more room.
  void reopen_last_block(Coverage& coverage) {
    if (coverage.blocks.empty()) return;
    const PlacedBlock& last = coverage.blocks.back();
    const auto goes_on = [&](const PinnedStore* pinned) {
      return pinned->end().newest_seal && pinned->end().newest_seal->seal.number > last.block->seals.last;
    };
    const bool is_alone = old_.parts[last.part].header().blocks.size() == 1;
    if (is_alone && !last.block->is_pruned && std::ranges::any_of(verification_.stores(), goes_on))
      coverage.blocks.pop_back();
  }

  void read_what_is_new(const Coverage& coverage) {
    const auto known = std::make_shared<EarlierCheck>();
    for (const PlacedBlock& each : coverage.blocks) {
      skip_block(*known, *each.block);
      known->fingerprints.emplace(each.block->seals.last, each.block->fingerprint);
    }
    BlockMaker maker(verification_, *known, options_.block_cost, builder_, [this] { make_room(1, 0); });
    verification_.check(
        {.earlier_check = known}, [&](const Entry& entry) { maker.add(entry); },
        [&](const Seal& seal) { maker.add(seal); });

    // The last block gets a part of its own, so that the next update can replace it cheaply.
    if (maker.finish()) {
      last_block_ = builder_.blocks().size() - 1;
      save(BlockSet().set(*last_block_));
    }
    result_.records_read = maker.records_indexed();
  }

  // A part is written again if it has lost a block. It is also merged with the new blocks if it has no more
  // than twice as many, so parts stay few, and each block is rewritten only a few times.
  void replace_old_parts() {
    std::vector<std::size_t> order(old_.parts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t part) { return kept_[part].count(); });
    for (const std::size_t number : order) {
      const Part& part = old_.parts[number];
      const PartHeader& header = part.header();
      const std::size_t blocks = kept_[number].count();
      const std::size_t memory = PartBuilder::memory_for(header.terms, header.postings);
      if (blocks == header.blocks.size() &&
          !(blocks <= 2 * unsaved_blocks().count() && has_room(blocks, memory))) {
        for (const Block& block : header.blocks) result_.records_covered += block.records();
        result_.bytes += size_of_file(part.name());
        continue;
      }
      if (const auto damage = blocks > 0 ? damage_in(part) : std::nullopt) {
        result_.notes.push_back(*damage + ", and was removed; the next update reads its records again");
      } else if (blocks > 0) {
        make_room(blocks, memory);
        builder_.add_blocks_of(part, kept_[number]);
      }
      replaced_.emplace_back(part.name());
    }
    flush();
  }

  bool has_room(std::size_t blocks, std::size_t memory) const {
    return builder_.blocks().size() + blocks <= kMostBlocksInPart &&
           builder_.memory() + memory <= kUsualBuilderMemory;
  }

  void make_room(std::size_t blocks, std::size_t memory) {
    if (!has_room(blocks, memory)) flush();
  }

  BlockSet unsaved_blocks() const {
    BlockSet blocks;
    for (std::size_t place = 0; place < builder_.blocks().size(); ++place)
      blocks[place] = place != last_block_;
    return blocks;
  }

  void flush() {
    save(unsaved_blocks());
    builder_ = PartBuilder();
    last_block_.reset();
    // The same blocks make the same name.
    std::erase_if(replaced_, [&](const fs::path& file) { return saved_.contains(file); });
    std::ranges::for_each(replaced_, remove_file);
    if (!std::exchange(replaced_, {}).empty()) sync_path(old_.folder);
  }

  void save(const BlockSet& chosen) {
    if (chosen.none()) return;
    const Buffer file = builder_.write(verification_.log(), chosen);
    saved_.insert(save_part(old_.folder, file));
    result_.bytes += file.size();
    for (std::size_t place = 0; place < builder_.blocks().size(); ++place)
      result_.records_covered += chosen[place] ? builder_.blocks()[place].records() : 0;
  }

  static void remove_file(const fs::path& file) {
    require_io(unlink(file.c_str()) == 0 || errno == ENOENT, file);
  }

  Verification& verification_;
  UpdateOptions options_;
  Descriptor lock_;
  LogIndex old_;
  std::vector<BlockSet> kept_;  // For each old part.
  PartBuilder builder_;
  std::optional<std::size_t> last_block_;  // In the builder, and saved already.
  std::vector<fs::path> replaced_;         // To remove, once the builder is saved.
  std::set<fs::path> saved_;
  IndexUpdate result_;
};

}  // namespace

IndexUpdate update_index(const fs::path& index, Verification& verification, const UpdateOptions& options) {
  return Updater(index, verification, options).run();
}

}  // namespace ratchetlog::indexing
