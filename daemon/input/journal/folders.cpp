#include "daemon/input/journal/folders.hpp"

#include <sys/inotify.h>
#include <systemd/sd-id128.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <string_view>
#include <utility>

#include "schema/base/error.hpp"

namespace ratchetlog::input {
namespace {

constexpr std::uint32_t kNamesAppear = IN_CREATE | IN_MOVED_TO;
constexpr std::uint32_t kAnyFileChange =
    kNamesAppear | IN_MODIFY | IN_ATTRIB | IN_DELETE | IN_MOVED_FROM | IN_DELETE_SELF | IN_MOVE_SELF;
constexpr int kListingAttempts = 8;

bool is_journal_name(std::string_view name) {
  return name.ends_with(".journal") || name.ends_with(".journal~");
}

// journald's folders are named MACHINE or MACHINE.NAMESPACE.
bool is_machine_folder(const std::string& name, const std::string& only_machine) {
  const std::string machine = name.substr(0, name.find('.'));
  return sd_id128_from_string(machine.c_str(), nullptr) >= 0 &&
         (only_machine.empty() || machine == only_machine);
}

}  // namespace

std::string JournalFolders::Unreadable::describe() const {
  if (error == EACCES)
    return fmt::format("no permission to read {}; the group systemd-journal has it", path.string());
  return fmt::format("cannot read {}: {}", path.string(), std::strerror(error));
}

JournalFolders::JournalFolders(const std::filesystem::path& folder)
    : inotify_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  if (!inotify_) throw Error("cannot watch the journal: {}", std::strerror(errno));
  if (!folder.empty()) {
    std::error_code error;
    if (!is_directory(folder, error)) throw Error("{}", error ? error.message() : std::strerror(ENOTDIR));
    roots_.push_back({folder});
    return;
  }
  // Without an id, no folder on disk is this machine's.
  sd_id128_t machine{};
  std::array<char, SD_ID128_STRING_MAX> text{};
  sd_id128_get_machine(&machine);
  roots_.push_back({"/var/log/journal", false, sd_id128_to_string(machine, text.data())});
  roots_.push_back({"/run/log/journal", true});
}

JournalFolders::Changes JournalFolders::take_changes() {
  read_events();
  return std::exchange(changes_, {});
}

void JournalFolders::read_events() {
  std::array<char, 16 << 10> buffer;
  for (ssize_t got = 0; (got = read(inotify_.get(), buffer.data(), buffer.size())) > 0;) {
    inotify_event event;
    for (const char* next = buffer.data(); next < buffer.data() + got; next += sizeof event + event.len) {
      std::memcpy(&event, next, sizeof event);
      const std::string_view name = event.len > 0 ? next + sizeof event : "";
      const auto folder = watched_.find(event.wd);
      const bool known = folder != watched_.end();
      if ((event.mask & IN_MODIFY) != 0) {
        if (known && is_journal_name(name)) changes_.written.insert(folder->second / name);
      } else if (known || (event.mask & IN_Q_OVERFLOW) != 0) {
        changes_.listing |= name.empty() || is_journal_name(name) || (event.mask & IN_ISDIR) != 0;
      }
    }
  }
}

// A listing that a rotation overlaps can miss a file, which would look like a loss. So it is made again.
JournalFolders::Listing JournalFolders::list() {
  Listing listing;
  for (int attempt = 0; attempt < kListingAttempts; ++attempt) {
    take_changes();
    listing = {};
    const auto watched_before = std::exchange(watched_, {});
    for (const Root& root : roots_) list_folder(root, "", listing);
    for (const auto& [id, folder] : watched_before) {
      if (!watched_.contains(id)) inotify_rm_watch(inotify_.get(), id);
    }
    read_events();
    if (!changes_.listing) break;
  }
  return listing;
}

// Returns errno, or 0.
int JournalFolders::watch(const std::filesystem::path& folder, std::uint32_t events) {
  const int id = inotify_add_watch(inotify_.get(), folder.c_str(), events | IN_ONLYDIR | IN_MASK_ADD);
  if (id < 0 && errno == ENOSPC)
    throw Error("cannot watch {}: fs.inotify.max_user_watches is too low", folder.string());
  if (id < 0) return errno;
  watched_[id] = folder;
  return 0;
}

void JournalFolders::list_folder(const Root& root, const std::string& subfolder, Listing& listing) {
  const std::filesystem::path folder = subfolder.empty() ? root.path : root.path / subfolder;
  std::error_code error(watch(folder, kAnyFileChange), std::generic_category());
  if (error.value() == ENOENT && subfolder.empty()) {
    std::filesystem::path above = folder.parent_path();
    while (watch(above, kNamesAppear) == ENOENT && above.has_relative_path()) above = above.parent_path();
    error.assign(watch(folder, kAnyFileChange), std::generic_category());  // It may have come meanwhile.
  }

  std::vector<std::string> names;
  if (!error) {
    for (std::filesystem::directory_iterator each(folder, error), end; each != end; each.increment(error))
      names.push_back(each->path().filename());
  }
  throw_if_short_of_resources(error.value(), folder);
  if (error && error.value() != ENOENT && error.value() != ENOTDIR)
    listing.unreadable.push_back({folder, error.value(), subfolder.find('.') != subfolder.npos});

  for (const std::string& name : names) {
    if (is_journal_name(name)) {
      if (is_directory(folder / name, error)) continue;
      JournalFile file(folder / name, subfolder, root.in_memory);
      file.read_header();
      if (file.error == ENOENT) continue;
      if (file.error != 0) listing.unreadable.push_back({file.path, file.error, file.in_namespace});
      listing.files.push_back(std::move(file));
    } else if (subfolder.empty() && is_machine_folder(name, root.only_machine)) {
      list_folder(root, name, listing);
    }
  }
}

}  // namespace ratchetlog::input
