// Builds the record of one journal entry. Its raw bytes are the entry in systemd's export format, which
// keeps every field, binary and repeated ones too. Reuse one object, and it stops allocating.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "schema/log/format/record.hpp"

namespace ratchetlog::input {

class JournalEntry {
 public:
  // Starts the next entry.
  void reset(std::size_t max_message);

  // `field` is NAME=VALUE. If the value is at least `max_message` long, `cut_off` more bytes may be missing.
  void add(std::string_view field, std::uint64_t cut_off = 0);

  // Counts a field for which there is no room, and so marks the record as cut.
  void leave_out(std::uint64_t size) { full_length_ += size; }

  std::size_t size() const { return text_.size(); }

  // Fills all but the time of receipt and the peer. Valid until the next reset.
  Record record();

 private:
  struct Field {
    std::size_t start;  // In `text_`.
    std::size_t size;
    std::size_t name_size;
    std::size_t value_offset;
    std::size_t value_size;
  };

  void cut_to_size();
  Slice value_of(std::string_view name) const;
  Slice name_in(std::string_view field, std::string_view fallback) const;
  std::optional<std::int64_t> number_in(std::string_view field) const;

  std::size_t max_message_ = 0;
  std::uint64_t full_length_ = 0;
  std::string text_;
  std::vector<Field> fields_;
};

}  // namespace ratchetlog::input
