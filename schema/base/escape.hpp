// Showing bytes that someone else chose, so that they stay text.
#pragma once

#include <string>
#include <string_view>

namespace ratchetlog {

// One line that cannot steer a terminal. Control characters, invisible marks and bytes that are
// not UTF-8 become \n, \x1b or \u202e. Tabs and backslashes stay as they are.
std::string printable(std::string_view bytes);

// Appends a JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& out, std::string_view bytes);

// Appends valid JSON text on one line, escaping what append_json_string would.
void append_json_text(std::string& out, std::string_view json);

}  // namespace ratchetlog
