#include "schema/base/new_file.hpp"

#include <fcntl.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <random>
#include <string>

#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog {
namespace {

std::atomic<const char*> newest_draft = nullptr;

void remove_draft_and_die(int signal) {
  if (const char* draft = newest_draft) unlink(draft);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void remove_draft_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current {};
    if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler == SIG_DFL)
      std::signal(signal, remove_draft_and_die);
  }
  // A limit on the size of files must give an error, after which the draft is removed.
  std::signal(SIGXFSZ, SIG_IGN);
}

// SQLite's own locks lie much further into the file, and flock would clash with them on NFS.
bool lock_first_byte(const Descriptor& file) {
  struct flock range {};
  range.l_type = F_WRLCK;
  range.l_len = 1;
  return fcntl(file.get(), F_OFD_SETLK, &range) == 0;
}

bool is_draft_name(std::string_view name) {
  constexpr std::string_view kEnding = ".01234567.partial";
  if (name.size() <= kEnding.size() || !name.ends_with(".partial")) return false;
  const std::string_view mark = name.substr(name.size() - kEnding.size(), 9);
  return mark.front() == '.' && mark.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
}

void remove_draft(const std::string& draft) {
  for (const char* suffix : {"-journal", "-wal", "-shm", ""}) unlink((draft + suffix).c_str());
}

}  // namespace

void remove_abandoned_drafts(const std::filesystem::path& folder, std::string_view prefix) {
  std::error_code unlisted;  // Then there is nothing to find, or whoever writes there hears why.
  for (const auto& entry : std::filesystem::directory_iterator(folder, unlisted)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix) || !is_draft_name(name)) continue;
    const Descriptor file(open(entry.path().c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    if (file && lock_first_byte(file)) remove_draft(entry.path());
  }
}

NewFile::NewFile(std::filesystem::path path, mode_t mode, IfPresent if_present)
    : path_(std::move(path)),
      draft_(fmt::format("{}.{:08x}.partial", path_.string(), std::random_device()())),
      if_present_(if_present) {
  if (path_ == "-") throw Error("this cannot go to standard output; name a file in place of '-'");
  // SQLite would read a stale side file together with a new store.
  for (const char* suffix : {"", "-wal", "-journal"}) {
    std::error_code absent;
    const std::string taken = path_.string() + suffix;
    if (if_present == IfPresent::kRefuse &&
        std::filesystem::exists(std::filesystem::symlink_status(taken, absent))) {
      throw Error("{}: already exists, and ratchetlog never overwrites", taken);
    }
  }
  remove_draft_on_signals();
  remove_abandoned_drafts(folder_of(path_), path_.filename().string() + ".");
  lock_ = Descriptor(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!lock_) fail_on(path_);
  lock_first_byte(lock_);  // Where locks do not work, no draft counts as abandoned.
  newest_draft = draft_.c_str();
}

NewFile::~NewFile() {
  const char* ours = draft_.c_str();
  newest_draft.compare_exchange_strong(ours, nullptr);
  remove_draft(draft_);
}

void NewFile::append(std::string_view text) {
  const Descriptor file(open(draft_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file) fail_on(path_);
  write_all(file, bytes_of(text), path_);
}

void NewFile::publish() { rename_draft(draft_, path_, if_present_); }

}  // namespace ratchetlog
