#include "daemon/input/journal/reader.hpp"

#include <fcntl.h>
#include <systemd/sd-journal.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "daemon/input/journal/checksum.hpp"
#include "schema/base/decimal.hpp"

namespace ratchetlog::input {
namespace {

std::string describe_refusal(int error) {
  switch (error) {
    case EBADMSG: return "its header is damaged";
    case ENODATA: return "it is cut short";
    case EPROTONOSUPPORT: return "it uses a feature that this libsystemd does not know";
    default: return std::strerror(error);
  }
}

}  // namespace

JournalReader::JournalReader(const JournalFile& file) : file_(file), journal_(nullptr, sd_journal_close) {
  open_journal();
}

void JournalReader::open_journal() {
  journal_.reset();
  Descriptor owned(open(file_.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!owned) throw_if_short_of_resources(errno, file_.path);
  const auto header = JournalHeader::read(owned);
  if (!header || header->file_id != file_.header->file_id)
    throw JournalFileMoved("{} keeps changing", file_.path.string());

  int descriptor = owned.get();
  sd_journal* opened = nullptr;
  int status = -ENODATA;
  // A file that grows while it is being opened looks cut short.
  for (int attempt = 0; attempt < 3 && status == -ENODATA; ++attempt)
    status = sd_journal_open_files_fd(&opened, &descriptor, 1, 0);
  throw_if_short_of_resources(-status, file_.path);
  if (status == -EIDRM) throw JournalFileMoved("{} keeps changing", file_.path.string());
  refusal_ = status < 0 ? describe_refusal(-status) : "";
  has_failed_ = false;
  if (status < 0) return;
  owned.release();  // sd-journal closes it.
  journal_.reset(opened);
  sd_journal_set_data_threshold(opened, 0);
}

// Null if the file is refused.
sd_journal* JournalReader::for_seeking() {
  landed_on_ = 0;
  if (has_failed_) open_journal();
  return journal_.get();
}

std::optional<Cursor> JournalReader::land(int status) {
  char* text = nullptr;
  if (status > 0) status = sd_journal_get_cursor(journal_.get(), &text);
  throw_if_short_of_resources(-status, file_.path);
  if (text == nullptr) {
    has_failed_ = true;  // It hides most errors, so any end may be one.
    landed_on_ = 0;
    return std::nullopt;
  }
  Cursor cursor(std::unique_ptr<char, void (*)(void*)>(text, std::free).get());
  landed_on_ = cursor.number;
  return cursor;
}

std::optional<Cursor> JournalReader::step() { return land(journal_ ? sd_journal_next(journal_.get()) : 0); }

std::optional<Cursor> JournalReader::step_back() {
  return land(journal_ ? sd_journal_previous(journal_.get()) : 0);
}

std::optional<Cursor> JournalReader::oldest() {
  sd_journal* journal = for_seeking();
  return journal != nullptr && sd_journal_seek_head(journal) >= 0 ? step() : std::nullopt;
}

std::optional<Cursor> JournalReader::newest() {
  sd_journal* journal = for_seeking();
  return journal != nullptr && sd_journal_seek_tail(journal) >= 0 ? step_back() : std::nullopt;
}

std::optional<Cursor> JournalReader::at_or_after(const std::string& cursor) {
  sd_journal* journal = for_seeking();
  return journal != nullptr && sd_journal_seek_cursor(journal, cursor.c_str()) >= 0 ? step() : std::nullopt;
}

std::optional<Cursor> JournalReader::at_or_before(const std::string& cursor) {
  sd_journal* journal = for_seeking();
  return journal != nullptr && sd_journal_seek_cursor(journal, cursor.c_str()) >= 0 ? step_back()
                                                                                    : std::nullopt;
}

std::optional<Cursor> JournalReader::at_or_after_number(std::uint64_t number) {
  return at_or_after(fmt::format("s={};i={:x}", file_.header->series_id, number));
}

std::optional<Cursor> JournalReader::at_number(std::uint64_t number) {
  auto found = at_or_after_number(number);
  return found && found->number == number ? found : std::nullopt;
}

std::optional<Cursor> JournalReader::next_in(std::uint64_t after, std::uint64_t last) {
  if (after >= last) return std::nullopt;
  const auto fits = [&](const std::optional<Cursor>& entry) {
    return entry && entry->number > after && entry->number <= last;
  };
  std::optional<Cursor> entry;
  if (after < file_.header->first) {
    entry = oldest();
  } else if (landed_on_ == after || at_number(after)) {
    entry = step();
  }
  if (fits(entry)) return entry;

  // A seek gives up at a damaged entry, which a walk steps over.
  if (!walk_was_futile_) {
    for (entry = oldest(); entry && entry->number <= after;) entry = step();
    if (fits(entry)) return entry;
    walk_was_futile_ = true;
  }
  // A walk ends at an entry whose number is damaged, which a seek may get past.
  for (std::uint64_t leap = 1; leap <= last - after; leap *= 2) {
    entry = at_or_after_number(after + leap);
    if (fits(entry)) return entry;
  }
  return std::nullopt;
}

bool JournalReader::read(const Cursor& cursor, JournalEntry& entry) {
  const auto add_time = [&](std::string_view prefix, std::uint64_t time) {
    scratch_.clear();
    append_decimal(scratch_, prefix, time);
    entry.add(scratch_);
  };
  sd_journal* journal = journal_.get();
  entry.add(scratch_.assign("__CURSOR=").append(cursor.text));
  std::uint64_t time = 0;
  if (sd_journal_get_realtime_usec(journal, &time) >= 0) add_time("__REALTIME_TIMESTAMP=", time);
  sd_id128_t boot{};
  const bool has_boot = sd_journal_get_monotonic_usec(journal, &time, &boot) >= 0;
  if (has_boot) {
    std::array<char, SD_ID128_STRING_MAX> text{};
    add_time("__MONOTONIC_TIMESTAMP=", time);
    entry.add(scratch_.assign("_BOOT_ID=").append(sd_id128_to_string(boot, text.data())));
  }

  const void* data = nullptr;
  std::size_t size = 0;
  int status = 0;
  field_hashes_.clear();
  sd_journal_restart_data(journal);
  while ((status = sd_journal_enumerate_available_data(journal, &data, &size)) > 0) {
    const std::string_view field(static_cast<const char*>(data), size);
    field_hashes_.push_back(jenkins_hash(field));
    if (!has_boot || !field.starts_with("_BOOT_ID=")) entry.add(field);
  }
  const bool whole = status == 0 && matches_checksum(field_hashes_, cursor.checksum);
  // journald takes no name with two underscores from a program, and journal-remote passes over it.
  if (!whole) entry.add("__DAMAGED=1");
  return whole;
}

}  // namespace ratchetlog::input
