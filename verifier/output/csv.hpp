// Text for a spreadsheet, which must not take a sender's words for a formula.
#pragma once

#include <string>
#include <string_view>

namespace ratchetlog {

// One cell, without a comma before it.
void append_csv_text(std::string& out, std::string_view bytes);

}  // namespace ratchetlog
