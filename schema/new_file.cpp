#include "schema/new_file.hpp"

#include <fcntl.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <random>

#include "schema/error.hpp"
#include "schema/file_io.hpp"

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

// Not every file system has both ways of naming a file without replacing another.
bool rename_without_replacing(const char* from, const char* to) {
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
  return errno == EINVAL && link(from, to) == 0;
}

}  // namespace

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
  if (!Descriptor(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode))) fail_on(path_);
  newest_draft = draft_.c_str();
}

NewFile::~NewFile() {
  const char* ours = draft_.c_str();
  newest_draft.compare_exchange_strong(ours, nullptr);
  unlink(draft_.c_str());
}

void NewFile::append(std::string_view text) {
  const Descriptor file(open(draft_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file) fail_on(path_);
  write_all(file, bytes_of(text), path_);
}

void NewFile::publish() {
  sync_path(draft_);
  const bool is_named = if_present_ == IfPresent::kReplace
                            ? std::rename(draft_.c_str(), path_.c_str()) == 0
                            : rename_without_replacing(draft_.c_str(), path_.c_str());
  require_io(is_named, path_);
  sync_path(folder_of(path_));
}

}  // namespace ratchetlog
