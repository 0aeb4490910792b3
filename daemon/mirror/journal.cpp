#include "daemon/mirror/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <ratchetlog/sign/sha256.hpp>

#include "daemon/seal/folder.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/store/mirror/folder.hpp"

namespace ratchetlog::mirror {
namespace {

constexpr std::size_t kUsualJournalFile = 8 << 20;
constexpr std::size_t kLargestJournalFile = std::size_t{1} << 30;

Digest checksum_of_entry(Bytes fields) {
  return sign::Sha256().update(bytes_of("ratchetlog journal 1\n")).update(fields).finish();
}

void write_journal_entry(ByteWriter& out, const JournalEntry& entry) {
  const std::size_t start = out.view().size();
  out.bytes(entry.log).integer(entry.arrived_at).counted(entry.piece);
  out.bytes(checksum_of_entry(out.view().subspan(start)));
}

}  // namespace

std::optional<JournalEntry> read_journal_entry(ByteReader& in) {
  const Bytes start = in.rest();
  JournalEntry entry{in.digest(), in.integer<Micros>(), to_buffer(in.counted())};
  const Digest expected = checksum_of_entry(start.first(start.size() - in.rest().size()));
  if (in.digest() != expected || in.failed()) return std::nullopt;
  return entry;
}

std::optional<Journal> Journal::open(const std::filesystem::path& out, const Warn& warn) {
  const std::filesystem::path folder = mirror_notes_in(out) / "journal";
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock) fail_on(folder);
  if (!lock_within(kSecond, lock, folder)) return std::nullopt;

  std::set<std::int64_t> numbers;
  for (const auto& file : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = file.path().filename();
    const std::optional<std::int64_t> number = parse_count(name);
    if (number && std::to_string(*number) == name) numbers.insert(*number);
  }
  if (error) throw Error("{}: {}", folder.string(), error.message());
  Journal journal(folder, std::move(lock));
  for (const std::int64_t number : numbers) journal.load(number, warn);
  journal.remove_released_files();
  return journal;
}

void Journal::load(std::int64_t file, const Warn& warn) {
  const std::string bytes = read_small_file(path_of(file), kLargestJournalFile);
  File& loaded = files_[file];
  current_ = file + 1;
  for (ByteReader in(bytes_of(bytes)); !in.rest().empty();) {
    const std::size_t left = in.rest().size();
    std::optional<JournalEntry> entry = read_journal_entry(in);
    if (!entry) {
      loaded.has_unreadable_part = true;
      return warn(
          fmt::format("warning: {}: its last {} bytes are cut short or damaged; hosts send that again",
                      path_of(file).string(), left));
    }
    keep(*std::move(entry), loaded);
  }
}

void Journal::keep(JournalEntry entry, File& file) {
  file.logs.insert(entry.log);
  file.unreleased.insert(entry.log);
  bytes_ += entry.piece.size();
  std::vector<JournalEntry>& of_log = entries_[entry.log];
  of_log.push_back(std::move(entry));
}

void Journal::add(JournalEntry entry) {
  write_journal_entry(unsynced_, entry);
  keep(std::move(entry), files_[current_]);
}

void Journal::begin_next_file() {
  ++current_;
  output_ = Descriptor();
  written_ = 0;
  unsynced_ = {};
}

void Journal::sync() {
  if (unsynced_.view().empty()) return;
  const std::filesystem::path path = path_of(current_);
  try {
    if (!output_) {
      std::error_code opening_says_why;
      if (std::filesystem::create_directory(folder_, opening_says_why)) sync_path(folder_of(folder_));
      output_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kGroupMayRead));
      if (!output_) fail_on(path);
      sync_path(folder_);
    }
    write_all(output_, unsynced_.view(), path);
    require_io(fdatasync(output_.get()) == 0, path);
  } catch (const Error&) {
    begin_next_file();  // Nothing can be read that follows a torn entry.
    throw;
  }
  written_ += unsynced_.view().size();
  unsynced_.clear();
  if (written_ >= kUsualJournalFile) begin_next_file();
}

void Journal::release(const Digest& log) {
  const auto found = entries_.find(log);
  if (found == entries_.end()) return;
  for (const JournalEntry& entry : found->second) bytes_ -= entry.piece.size();
  entries_.erase(found);
  for (auto& [number, file] : files_) file.unreleased.erase(log);
  remove_released_files();
}

// A file that stays, or that a crash brings back, has only duplicates.
std::error_code Journal::remove_released_files() {
  std::error_code failure;
  std::erase_if(files_, [&](const auto& each) {
    if (!each.second.unreleased.empty()) return false;
    if (each.first == current_) begin_next_file();
    std::error_code error;
    std::filesystem::remove(path_of(each.first), error);
    if (error) failure = error;
    return !error;
  });
  return failure;
}

void Journal::erase_released(const Digest& log) {
  const auto may_hold_log = [&](const auto& each) {
    return each.second.has_unreadable_part || each.second.logs.contains(log);
  };
  if (std::ranges::any_of(files_, may_hold_log)) {
    begin_next_file();
    const std::int64_t rewritten = current_;
    File& file = files_[rewritten];
    for (const auto& [identity, entries] : entries_) {
      file.logs.insert(identity);
      for (const JournalEntry& entry : entries) write_journal_entry(unsynced_, entry);
    }
    try {
      sync();
    } catch (const Error&) {
      remove_released_files();
      throw;
    }
    for (auto& [number, each] : files_)
      each.unreleased = number == rewritten ? each.logs : std::set<Digest>();
    if (const std::error_code error = remove_released_files())
      throw Error("{}: {}", folder_.string(), error.message());
  }
  if (std::filesystem::exists(folder_)) sync_path(folder_);
}

}  // namespace ratchetlog::mirror
