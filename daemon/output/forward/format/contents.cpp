#include "daemon/output/forward/format/contents.hpp"

#include <algorithm>

#include "daemon/output/forward/format/text.hpp"
#include "schema/filter/fields.hpp"

namespace ratchetlog::forward {

Contents::Contents(const Record& record, std::size_t max_size)
    : message(cut_text(record.text(record.message), max_size)),
      is_cut(message.size() < record.message.length) {
  std::size_t room = std::min(max_size - message.size(), most_field_bytes(record));
  const auto add = [&](const RecordField& field) {
    const std::size_t size = field.name.size() + field.value.size();
    if (size > room) {
      is_cut = true;
      return;
    }
    room -= size;
    std::string spare;
    std::vector<std::string>& values = fields[std::string(as_valid_utf8(field.name, spare))];
    values.emplace_back(as_valid_utf8(field.value, spare));
  };
  for_each_attached_field(record, std::cref(add));
}

}  // namespace ratchetlog::forward
