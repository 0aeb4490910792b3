#include "daemon/input/file/import_history.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <sstream>

#include "daemon/seal/host.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog {
namespace {

// When the file is larger, its older half goes.
constexpr std::size_t kLargestHistory = 4 << 20;

std::filesystem::path history_file(const Folder& folder) { return folder.path / "imports"; }

std::string history_tag_of_log(const Folder& folder) {
  const std::string key = read_small_file(folder.public_key(), 1 << 20);
  std::array<std::uint8_t, crypto_generichash_BYTES_MIN> tag{};
  crypto_generichash(tag.data(), tag.size(), bytes_of(key).data(), key.size(), nullptr, 0);
  return to_hex(tag);
}

}  // namespace

KnownContents read_import_history(const Folder& folder) {
  KnownContents known;
  if (size_of_file(history_file(folder)) == 0) return known;
  const std::string own_tag = history_tag_of_log(folder);
  std::istringstream lines(read_small_file(history_file(folder), 16 * kLargestHistory));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string tag;
    std::string extent;
    std::string hex;
    KnownContent content;
    words >> tag >> content.imported_at.emplace() >> extent >> content.size >> hex >> std::ws;
    const auto digest = digest_from_hex(hex);
    if (!std::getline(words, content.name) || tag != own_tag || !digest) continue;
    content.digest = *digest;
    content.is_whole = extent == "whole";
    known.emplace(content.size, content);
  }
  return known;
}

void add_to_import_history(const Folder& folder, std::span<const KnownContent> contents, Micros now) {
  if (contents.empty()) return;
  const std::filesystem::path path = history_file(folder);
  const Descriptor file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, kOwnerOnly));
  struct stat status {};
  require_io(file && fstat(file.get(), &status) == 0, path);
  // The folder's owner must not be able to make root write to another file.
  if (!S_ISREG(status.st_mode) || status.st_nlink != 1)
    throw Error("{}: not a file of its own", path.string());
  give_to_folder_owner(file.get(), path);
  if (!lock_within(10 * kSecond, file, path)) throw Error("{}: locked by another process", path.string());

  std::string text;
  if (size_of_file(path) > kLargestHistory) {
    text = read_small_file(path, 16 * kLargestHistory);
    text.erase(0, text.find('\n', text.size() / 2) + 1);
    require_io(ftruncate(file.get(), 0) == 0, path);
  }
  const std::string tag = history_tag_of_log(folder);
  for (const KnownContent& content : contents) {
    text += fmt::format("{} {} {} {} {} {}\n", tag, now, content.is_whole ? "whole" : "start", content.size,
                        to_hex(content.digest), content.name);
  }
  write_all(file, bytes_of(text), path);
}

}  // namespace ratchetlog
