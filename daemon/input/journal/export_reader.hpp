// Reads systemd's export format as it arrives, from `journalctl --output export` or systemd-journal-upload.
// Its records are those that the journal input would make. Memory is bounded, however large a field or an
// entry.
#pragma once

#include <functional>
#include <stdexcept>

#include "daemon/input/journal/entry.hpp"

namespace ratchetlog::input {

// Its text completes "the journal export ...", and never quotes the input.
class BadJournalExport : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class JournalExportReader {
 public:
  // The record lacks its time of receipt and peer.
  using OnEntry = std::function<void(const Record& entry)>;

  // An upload's huge entry is cut and never refused, since its sender would try it again for ever. A file is
  // refused at a huge entry or a name in small letters, since it may be some other text.
  enum class Origin { kUpload, kFile };

  static bool begins(std::string_view text) {
    return text.starts_with("__CURSOR=") || text.starts_with("__REALTIME_TIMESTAMP=");
  }

  JournalExportReader(Origin origin, std::size_t max_message);

  // Both throw BadJournalExport, after the entries before the fault.
  void feed(std::string_view bytes, const OnEntry& on_entry);
  void finish(const OnEntry& on_entry);

  std::size_t buffered() const { return field_.size() + entry_.size(); }

 private:
  enum class State { kInLine, kInLength, kInValue, kAfterValue };

  void keep(std::string_view part);
  void end_line(const OnEntry& on_entry);
  void end_field();
  void end_entry(const OnEntry& on_entry);

  Origin origin_;
  std::size_t max_message_;
  JournalEntry entry_;
  State state_ = State::kInLine;
  std::string field_;           // NAME=VALUE, or its start.
  std::uint64_t cut_off_ = 0;   // The rest of its length.
  std::uint64_t expected_ = 0;  // What remains of a value whose length came first.
  unsigned length_bytes_ = 0;
  bool ends_in_cr_ = false;
  std::size_t fields_ = 0;
  std::uint64_t entry_size_ = 0;  // Of its names and values, kept or not.
};

}  // namespace ratchetlog::input
