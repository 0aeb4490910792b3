#include "daemon/output/segments/folder_sink.hpp"

#include <sys/stat.h>

#include <future>
#include <random>
#include <thread>

#include "daemon/config/listener_url.hpp"
#include "daemon/files/note_file.hpp"
#include "daemon/seal/folder.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/new_file.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/store/segment/shipped_name.hpp"

namespace ratchetlog::output {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kSubfolderMode = 0750;

dev_t device_of(const fs::path& path) {
  struct stat status {};
  require_io(stat(path.c_str(), &status) == 0, path);
  return status.st_dev;
}

// The highest folder above this one on the same file system.
fs::path mount_point_of(const fs::path& folder) {
  const dev_t device = device_of(folder);
  fs::path top = fs::canonical(folder);
  while (top.has_relative_path() && device_of(top.parent_path()) == device) top = top.parent_path();
  return top;
}

// False if it is there already.
bool make_subfolder(const fs::path& folder) {
  const bool is_new = mkdir(folder.c_str(), kSubfolderMode) == 0;
  require_io(is_new || errno == EEXIST, folder);
  if (is_new) sync_path(folder.parent_path());
  return is_new;
}

// What one log keeps in the folder. Any of its calls may hang in the kernel.
struct LogInFolder {
  fs::path folder;
  fs::path mount_note;
  std::string log;

  // It holds the number of the first seal that the folder lacks. Segments may be moved away; this stays.
  fs::path position_file() const { return folder / fmt::format(".{}.shipped", log); }

  std::int64_t prepare(bool removes_drafts) const {
    require_mounted();
    if (removes_drafts) remove_abandoned_drafts(folder, fmt::format(".{}.", log));
    if (!fs::exists(position_file())) return 0;
    const std::vector<std::string> lines = tidy_lines(read_small_file(position_file(), 4096));
    return lines.empty() ? 0 : parse_count(lines.front()).value_or(0);
  }

  // An unmounted folder looks like an emptied one, and refilling it would fill the disk that lies beneath.
  void require_mounted() const {
    const std::vector<std::string> noted = read_note(mount_note);
    if (noted.empty() && make_subfolder(folder)) {
      fmt::print(stderr, "ratchetlogd: made the folder {}; check that it is not on the log's own disk\n",
                 printable(folder.string()));
    }
    const std::string now = percent_encode(mount_point_of(folder).string());
    if (!noted.empty() && noted.front() == now) return;
    if (!noted.empty() && noted.front().starts_with(now == "/" ? now : now + "/")) {
      throw Error("{}: nothing is mounted at {} any more; if that is meant, remove {}", folder.string(),
                  percent_decode(noted.front()), mount_note.string());
    }
    write_whole_file(mount_note, now + "\n", kAnyoneMayRead);
  }

  void put(const OutgoingSegment& segment) const {
    require_mounted();
    fs::path below = folder;
    for (const fs::path& part : fs::path(segment.path).parent_path()) make_subfolder(below /= part);
    // All drafts are at the top, so that one listing finds those that a crash has left.
    const fs::path draft = folder / fmt::format(".{}.{:08x}.partial", log, std::random_device()());
    try {
      write_file(draft, segment.bytes, kGroupMayRead);
      rename_draft(draft, folder / segment.path, IfPresent::kRefuse);
    } catch (...) {
      unlink(draft.c_str());
      throw;
    }
    unlink(draft.c_str());
    if (!segment.is_addition)
      write_whole_file(position_file(), fmt::format("{}\n", segment.seals.last + 1), kGroupMayRead);
  }
};

class FolderSink final : public SegmentSink {
 public:
  FolderSink(LogInFolder place, Micros timeout) : place_(std::move(place)), timeout_(timeout) {}

  ~FolderSink() override {
    if (thread_.joinable()) is_over(0) ? thread_.join() : thread_.detach();
  }

  std::optional<std::int64_t> prepare(const Digest& log, const std::atomic<bool>& cancelled) override {
    place_.log = ShippedName::log_part(log);
    const std::int64_t next =
        call([place = place_, tidies = !has_tidied_] { return place.prepare(tidies); }, cancelled);
    has_tidied_ = true;
    return next;
  }

  void put(OutgoingSegment segment, const std::atomic<bool>& cancelled) override {
    call(
        [place = place_, segment = std::move(segment)] {
          place.put(segment);
          return segment.seals.last + 1;
        },
        cancelled);
  }

 private:
  // A system call on a hung server cannot be cancelled. So the work owns all that it uses, and runs on a
  // thread that can be left behind. No further one starts until that has ended.
  template <typename Work>
  std::int64_t call(Work work, const std::atomic<bool>& cancelled) {
    if (thread_.joinable()) await(cancelled);
    std::packaged_task<std::int64_t()> task(std::move(work));
    result_ = task.get_future();
    thread_ = std::thread(std::move(task));
    await(cancelled);
    return std::exchange(result_, {}).get();
  }

  bool is_over(Micros wait) const {
    return result_.wait_for(std::chrono::microseconds(wait)) == std::future_status::ready;
  }

  void await(const std::atomic<bool>& cancelled) {
    const Micros limit = Clock().since_boot() + timeout_;
    while (!is_over(50 * kMillisecond)) {
      if (cancelled || Clock().since_boot() > limit)
        throw Error("{}: no answer within {}", place_.folder.string(), format_duration(timeout_));
    }
    thread_.join();
  }

  LogInFolder place_;
  const Micros timeout_;
  bool has_tidied_ = false;
  std::future<std::int64_t> result_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<SegmentSink> make_folder_sink(std::filesystem::path folder, std::filesystem::path mount_note,
                                              Micros timeout) {
  return std::make_unique<FolderSink>(LogInFolder{std::move(folder), std::move(mount_note)}, timeout);
}

}  // namespace ratchetlog::output
