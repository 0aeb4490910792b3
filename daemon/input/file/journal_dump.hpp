// What `journalctl --output export` writes. Each entry becomes the record that the journal input would make.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "daemon/input/journal/entry.hpp"

namespace ratchetlog {

class JournalDump {
 public:
  using OnEntry = std::function<void(const Record&)>;

  static bool begins(std::string_view text) {
    return text.starts_with("__CURSOR=") || text.starts_with("__REALTIME_TIMESTAMP=");
  }

  JournalDump() { entry_.reset(Record::kMaxRaw); }

  // Empty `bytes` mark the end. Throws BadInput, after the entries before the fault.
  void feed(std::string_view bytes, const OnEntry& on_entry);

 private:
  bool take_field(std::string_view& rest, const OnEntry& on_entry);
  void end_entry(const OnEntry& on_entry);

  std::string held_;  // The start of a field.
  input::JournalEntry entry_;
  std::size_t entry_size_ = 0;
};

}  // namespace ratchetlog
