#include "daemon/input/journal/file.hpp"

#include <endian.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <systemd/sd-id128.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "daemon/input/journal/checksum.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::input {
namespace {

// The part that every version of the format has. Numbers are little-endian.
struct StoredJournalHeader {
  std::array<char, 24> signature_flags_and_state;
  sd_id128_t file_id, machine_id, boot_id, series_id;
  std::uint64_t header_size, arena_size;
  std::array<std::uint64_t, 6> tables_and_objects;
  std::uint64_t entries, last, first, entry_array, first_realtime, last_realtime, last_monotonic;
};
static_assert(sizeof(StoredJournalHeader) == 208);

constexpr std::uint64_t kLargestJournalHeader = 4096;
constexpr std::uint64_t kLargestEntryNumber = std::uint64_t{1} << 62;

std::string id_in_hex(sd_id128_t id) {
  std::array<char, SD_ID128_STRING_MAX> text{};
  return sd_id128_to_string(id, text.data());
}

bool numbers_agree(const JournalHeader& header) {
  if (header.last > kLargestEntryNumber) return false;
  if (header.entries == 0) return header.first == 0 || header.first == header.last;
  return header.first > 0 && header.first <= header.last && header.entries <= header.last - header.first + 1;
}

}  // namespace

// The signature is left to sd-journal: if only that is damaged, the rest still counts the loss.
std::optional<JournalHeader> JournalHeader::read(const Descriptor& file) {
  // A writer may be between two of the numbers.
  for (int attempt = 0; attempt < 3; ++attempt) {
    StoredJournalHeader stored{};
    if (pread(file.get(), &stored, sizeof stored, 0) != sizeof stored) break;
    const std::uint64_t header_size = le64toh(stored.header_size);
    JournalHeader header{.file_id = short_hash(id_in_hex(stored.file_id)) | 1,
                         .series_id = id_in_hex(stored.series_id),
                         .entries = le64toh(stored.entries),
                         .first = le64toh(stored.first),
                         .last = le64toh(stored.last),
                         .last_realtime = le64toh(stored.last_realtime),
                         .size = header_size + le64toh(stored.arena_size)};
    if (header_size >= sizeof stored && header_size <= kLargestJournalHeader && numbers_agree(header))
      return header;
  }
  return std::nullopt;
}

JournalFile::JournalFile(std::filesystem::path file_path, const std::string& folder, bool is_in_memory)
    : path(std::move(file_path)), in_memory(is_in_memory), in_namespace(folder.find('.') != folder.npos) {
  const std::string name = path.stem();
  const std::string stem = name.substr(0, name.find('@'));
  if (stem.starts_with("user-")) user = stem;
  by_journald = stem == "system" || !user.empty();
  writer = short_hash(by_journald ? folder : folder + "/" + stem);
  rotated = stem != name || path.extension() != ".journal";
}

void JournalFile::read_header() {
  header.reset();
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  error = file ? 0 : errno;
  if (!file) return throw_if_short_of_resources(error, path);
  header = JournalHeader::read(file);
  struct stat status {};
  fstat(file.get(), &status);
  inode = status.st_ino;
  size = static_cast<std::uint64_t>(status.st_size);
}

void throw_if_short_of_resources(int error, const std::filesystem::path& path) {
  if (error == EMFILE || error == ENFILE || error == ENOMEM)
    throw Error("{}: {}", path.string(), std::strerror(error));
}

}  // namespace ratchetlog::input
