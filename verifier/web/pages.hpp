// The web pages that are built into the program. make_page.py writes these functions.
#pragma once

#include <string_view>

namespace ratchetlog {

std::string_view checker_page();
std::string_view viewer_page();

}  // namespace ratchetlog
