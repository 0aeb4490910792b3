#include "verifier/report/data/inputs.hpp"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>

#include <ratchetlog/sign/sha256.hpp>

#include <set>

#include "schema/base/descriptor.hpp"
#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kHashingBlock = 256 << 10;

std::string state_of_input(const std::string& name) {
  struct stat status {};
  if (stat(name.c_str(), &status) != 0) return "";
  if (!S_ISREG(status.st_mode)) return "not a regular file";
  // Not the time of change, which SQLite moves by merely opening a WAL as root.
  return fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

// Only as far as the file reached at first, so that a growing one ends.
void hash_input(HashedInput& input) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(input.name, error)) return;
  const Descriptor file(open(input.name.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file && errno == ENOENT) return;
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) fail_on(input.name);

  sign::Sha256 hash;
  Buffer block(kHashingBlock);
  while (input.size < status.st_size) {
    const ssize_t got = read(file.get(), block.data(), block.size());
    if (got < 0) fail_on(input.name);
    if (got == 0) break;
    hash.update(Bytes(block).first(static_cast<std::size_t>(got)));
    input.size += got;
  }
  sodium_memzero(block.data(), block.size());  // It may have held a period secret or a recovered key.
  input.sha256 = hash.finish();
}

std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : real;
}

}  // namespace

void InputFiles::add(std::string role, const std::string& name) {
  files_.push_back({std::move(role), name, state_of_input(name)});
}

void InputFiles::add_store(const std::string& name) {
  const std::size_t first = files_.size();
  add("store", name);
  // Side files lie beside the file, not beside a link to it.
  std::error_code error;
  const std::string stem = std::filesystem::is_symlink(name, error) ? resolved(name).string() : name;
  for (const char* suffix : {"-wal", "-tail", "-journal"}) add("side file", stem + suffix);
  files_.push_back({.name = stem + "-shm", .holds_data = false});
  for (std::size_t index = first; index < files_.size(); ++index) files_[index].store = name;
}

void InputFiles::keep_only_stores(const std::vector<std::filesystem::path>& stores) {
  const std::set<std::filesystem::path> kept(stores.begin(), stores.end());
  std::erase_if(files_,
                [&](const Watched& file) { return !file.store.empty() && !kept.contains(file.store); });
}

bool InputFiles::includes(const std::filesystem::path& path) const {
  return std::ranges::any_of(files_, [&](const Watched& file) {
    std::error_code error;
    return std::filesystem::equivalent(path, file.name, error) || resolved(path) == resolved(file.name);
  });
}

std::vector<HashedInput> InputFiles::hash() const {
  std::vector<HashedInput> inputs;
  for (const Watched& file : files_) {
    if (!file.holds_data) continue;
    HashedInput input{file.role, file.name};
    hash_input(input);
    input.changed = state_of_input(file.name) != file.state;
    if (input.changed || !file.state.empty()) inputs.push_back(std::move(input));
  }
  return inputs;
}

}  // namespace ratchetlog
