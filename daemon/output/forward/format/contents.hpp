// What a sender said in a record, as the formats for HTTP carry it: the message, and the attached fields
// under names that do not repeat.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "schema/log/format/record.hpp"

namespace ratchetlog::forward {

// Nested names are repeated for each value, so a small record can spell out to far more than its size.
inline std::size_t most_field_bytes(const Record& record) {
  return 1024 + 8 * (record.raw.size() + record.sd.size());
}

struct Contents {
  std::string_view message;  // Need not be UTF-8, as names and values are.
  std::map<std::string, std::vector<std::string>, std::less<>> fields;
  bool is_cut = false;

  // Takes the message first, and then the fields that fit into `max_size` bytes with it.
  Contents(const Record& record, std::size_t max_size);
};

}  // namespace ratchetlog::forward
