// Follows the files that match a pattern. It works in rounds: a scan, and then each file that has grown, the
// least recently written first, as far as the scan saw it. So rotated text comes before newer text, and a
// flood in one file cannot starve another.
#include <sys/inotify.h>

#include <algorithm>
#include <array>
#include <deque>

#include "daemon/input/common/listener.hpp"
#include "daemon/input/common/listener_zone.hpp"
#include "daemon/input/tail/file_set.hpp"
#include "schema/base/file_io.hpp"
#include "schema/filter/pattern.hpp"

namespace ratchetlog::input {
namespace {

// inotify only makes it sooner. It tells nothing of new folders, or of other machines' writes.
constexpr Micros kScanInterval = kSecond;

// Scans take at most one part in this many of the time.
constexpr Micros kPausePerScanTime = 20;

// What a turn counts for at least, as a drain takes 0 for the end.
constexpr std::uint64_t kLeastAmountOfTurn = 256;
constexpr std::uint64_t kMostFileBacklog = 1 << 30;

Descriptor make_inotify() {
  Descriptor inotify(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  require_io(static_cast<bool>(inotify), "inotify");
  return inotify;
}

class FileListener final : public Listener, public Source {
 public:
  FileListener(InputContext& input, const ListenerConfig& config)
      : input_(input),
        folder_(config.path.parent_path()),
        context_(make_context(input, config)),
        files_(context_, config.path, config.log_folder, config.start_now),
        watch_(input.loop, inotify_.get(), [this] { hear_of_change(); }),
        timer_(input.loop, [this] {
          is_scan_due_ = true;
          input_.scheduler.wake(*this);
        }) {
    take_options(config);
    timer_.start(0);
  }

  void catch_up(Sources& sources) override {
    round_.clear();
    is_scan_due_ = true;
    finishes_entries_ = true;
    sources.push_back(shared_from_this());
  }

  // The rest is read after the next start, unless the files end with this boot.
  void retire() override {
    Sources unused;
    catch_up(unused);
    for (std::uint64_t read = 0; read < kMostFileBacklog && backlog() > 0 && input_.sink.has_room();)
      read += read_some();
    context_.marks.note_caught_up(context_.marks.caught_up_at(), true);
  }

  void reconfigure(std::shared_ptr<ListenerPolicy> policy) override { take_options(policy->config()); }

  std::uint64_t backlog() override { return is_scan_due_ || !round_.empty() ? kMostFileBacklog : 0; }
  void mute(bool /*muted*/) override {}  // Only the timer wakes it, and that once.

  std::uint64_t read_some() override {
    if (backlog() == 0) return 0;
    context_.now = loop_time(input_.loop);
    context_.max_message = input_.limits.max_message;
    if (round_.empty()) begin_round();
    const std::uint64_t amount = round_.empty() ? 0 : read_first_of_round();
    if (backlog() > 0) {
      input_.scheduler.wake(*this);
    } else {
      finishes_entries_ = false;
      context_.marks.note_caught_up(round_began_at_, false);
      rest();
    }
    return backlog() > 0 ? std::max(amount, kLeastAmountOfTurn) : 0;
  }

  void fail() override {
    round_.clear();
    timer_.start(kMinute);
  }

 private:
  static TailContext make_context(InputContext& input, const ListenerConfig& config) {
    const ContentMarks marks(config.log_folder, config.url(), input.sink.now());
    return {.sink = input.sink,
            .marks = marks,
            .slots = {input.sink, "file", FileSet::kMostFiles, marks.listener()},
            .zone = zone_of(config),
            .now = loop_time(input.loop)};
  }

  void take_options(const ListenerConfig& config) {
    context_.zone = zone_of(config);
    context_.starts_entry = nullptr;
    if (config.multiline.empty()) return;
    context_.starts_entry = [pattern = Pattern(config.multiline)](std::string_view line) {
      return pattern.search(line) != Pattern::Result::kNoMatch;
    };
  }

  void begin_round() {
    is_scan_due_ = false;
    round_began_at_ = input_.sink.now();
    timer_.stop();
    watch_.want_input(false);
    std::array<char, 4096> events{};
    while (read(inotify_.get(), events.data(), events.size()) > 0) {
    }

    const std::uint64_t start = uv_hrtime();
    watch_changes(files_.scan());
    pause_ = std::min(kScanInterval, static_cast<Micros>(uv_hrtime() - start) / 1000 * kPausePerScanTime);

    for (FollowedFile& followed : files_.files()) {
      if (followed.has_unread() || followed.is_waiting()) round_.push_back(&followed);
    }
    std::ranges::stable_sort(round_, {}, [](const FollowedFile* followed) {
      return std::tuple(followed->file().modified, followed->position().offset == 0,
                        !is_rotated(followed->file().path), followed->file().born);
    });
  }

  // A watch that cannot be had leaves it to the timer.
  void watch_changes(const FileListing& listing) {
    std::set<std::filesystem::path> folders{folder_};
    const std::set<std::uint64_t> before = std::exchange(watched_, {});
    has_new_watch_ = false;
    for (const auto& [id, file] : listing) {
      watched_.insert(id);
      if (before.contains(id)) continue;
      inotify_add_watch(inotify_.get(), file.path.c_str(), IN_MODIFY);
      folders.insert(std::filesystem::path(file.path).parent_path());
      has_new_watch_ = true;
    }
    for (const auto& folder : folders)
      inotify_add_watch(inotify_.get(), folder.c_str(), IN_CREATE | IN_MOVED_TO);
  }

  std::uint64_t read_first_of_round() {
    FollowedFile& followed = *round_.front();
    const bool was_in_file = followed.is_in_file();
    std::uint64_t amount = 0;
    files_.guarded([&] { amount = followed.read_some(); });
    if (amount > 0 && followed.has_unread()) return amount;

    round_.pop_front();
    if (was_in_file && !followed.is_in_file()) {
      // Its rest lies in a copy, and comes before the files that follow it here.
      round_.clear();
      is_scan_due_ = true;
    } else if (!followed.has_unread()) {
      followed.settle();
      if (finishes_entries_) followed.finish_entry();
    }
    files_.spare_descriptor(followed);
    return amount;
  }

  void rest() {
    // A write between a scan and a new watch is never announced.
    timer_.start(has_new_watch_ ? pause_ : kScanInterval);
    watch_.want_input(true);
  }

  void hear_of_change() {
    watch_.want_input(false);
    timer_.start(pause_);
  }

  InputContext& input_;
  const std::filesystem::path folder_;
  TailContext context_;
  FileSet files_;
  std::deque<FollowedFile*> round_;
  bool is_scan_due_ = false;
  bool finishes_entries_ = false;  // A flush does not wait for more lines of an entry.
  bool has_new_watch_ = false;
  Micros round_began_at_ = 0;
  Micros pause_ = 0;
  std::set<std::uint64_t> watched_;
  Descriptor inotify_ = make_inotify();
  Watch watch_;
  Timer timer_;
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is that of every open function.
std::shared_ptr<Listener> open_file_listener(ListenerParts parts) {
  return std::make_shared<FileListener>(parts.context, parts.policy->config());
}

}  // namespace ratchetlog::input
