#include "schema/new_file.hpp"

#include <fcntl.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <random>

#include "schema/descriptor.hpp"
#include "schema/error.hpp"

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

[[noreturn]] void fail_on(const std::filesystem::path& path) {
  throw Error("{}: {}", path.string(), std::strerror(errno));
}

bool sync_path(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file && fsync(file.get()) == 0;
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
  while (!text.empty()) {
    const ssize_t written = file ? write(file.get(), text.data(), text.size()) : -1;
    if (written < 0) fail_on(path_);
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void NewFile::publish() {
  if (!sync_path(draft_)) fail_on(path_);
  const bool is_named = if_present_ == IfPresent::kReplace
                            ? std::rename(draft_.c_str(), path_.c_str()) == 0
                            : rename_without_replacing(draft_.c_str(), path_.c_str());
  if (!is_named || !sync_path(std::filesystem::absolute(path_).parent_path())) fail_on(path_);
}

}  // namespace ratchetlog
