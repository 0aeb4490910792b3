// One named value in a record.
#pragma once

#include <functional>
#include <string_view>

namespace ratchetlog {

// Both views are valid only during the visit.
struct RecordField {
  std::string_view name;   // Nested names are joined by dots, as in origin.ip. They can repeat.
  std::string_view value;  // Without quotes, escapes or auditd's hex.

  // Whether `wanted` is the name, or its last parts.
  bool is_called(std::string_view wanted) const {
    return name.ends_with(wanted) &&
           (name.size() == wanted.size() || name[name.size() - wanted.size() - 1] == '.');
  }
};

using FieldVisitor = std::function<void(const RecordField&)>;

}  // namespace ratchetlog
