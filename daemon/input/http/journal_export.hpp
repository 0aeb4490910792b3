// Reads systemd's export format as it arrives, since systemd-journal-upload may send one body for hours. Its
// records are those that the journal input would make. Memory does not grow with a field or an entry.
#pragma once

#include <functional>

#include "daemon/input/journal/entry.hpp"

namespace ratchetlog::input {

// `entry`, with the time of receipt, the transport and the peer of `blank`.
inline Record received_like(const Record& blank, Record entry) {
  entry.received_at = blank.received_at;
  entry.transport = blank.transport;
  entry.peer = blank.peer;
  return entry;
}

class JournalExportReader {
 public:
  // The record lacks its time of receipt, transport and peer.
  using OnEntry = std::function<void(const Record& entry)>;

  explicit JournalExportReader(std::size_t max_message);

  // Both throw HttpRefusal, after the entries before the fault.
  void feed(std::string_view bytes, const OnEntry& on_entry);
  void finish(const OnEntry& on_entry);

  std::size_t buffered() const { return field_.size() + entry_.size(); }

 private:
  enum class State { kInLine, kInLength, kInValue, kAfterValue };

  void keep(std::string_view part);
  void end_line(const OnEntry& on_entry);
  void end_field();
  void end_entry(const OnEntry& on_entry);

  std::size_t max_message_;
  JournalEntry entry_;
  State state_ = State::kInLine;
  std::string field_;           // NAME=VALUE, or its start.
  std::uint64_t cut_off_ = 0;   // The rest of its length.
  std::uint64_t expected_ = 0;  // What remains of a value whose length came first.
  unsigned length_bytes_ = 0;
  std::size_t fields_ = 0;
};

}  // namespace ratchetlog::input
