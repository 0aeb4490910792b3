// RFC 5424 structured data to JSON: [a x="1" x="2"][b] becomes {"a":{"x":["1","2"]},"b":{}}.
// Repeated elements are merged, so no key repeats. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/parse/scanner.hpp"

namespace ratchetlog {

class StructuredData {
 public:
  // Valid until the next call. Empty, with nothing consumed, unless every element is well formed and
  // the JSON fits in a record.
  std::string_view take_as_json(Scanner& text);

 private:
  // Each element also has one without a name, so that an element without parameters is not lost.
  struct Parameter {
    std::string_view element;
    std::string_view name;
    std::string_view value;  // Still escaped.
    std::size_t place = 0;
    std::size_t element_place = 0;  // Where this element, and this name in it, first appeared.
    std::size_t name_place = 0;
  };

  bool take_element(Scanner& text);
  void gather_repeats();
  void write_json();

  std::vector<Parameter> parameters_;
  std::string plain_value_;
  std::string json_;
};

}  // namespace ratchetlog
