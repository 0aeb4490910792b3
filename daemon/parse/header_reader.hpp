// Finds the fields of one message or line, in any of the forms in docs/reference/parsing.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/parse/header.hpp"
#include "daemon/parse/structured_data.hpp"

namespace ratchetlog {

class HeaderReader {
 public:
  // The names and the message point into `raw`. The rest is valid until the next call.
  Header read(std::string_view raw, Transport transport);

 private:
  void read_without_colours(Header& header, std::string_view text, Transport transport);

  StructuredData structured_data_;
  std::string uncoloured_;
  std::vector<std::uint32_t> places_;  // Where each byte of `uncoloured_` came from.
};

// Copies all but the time. `header` was read from `record.raw`.
void set_fields(Record& record, const Header& header);

}  // namespace ratchetlog
