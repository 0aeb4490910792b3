// Makes a log's name safe to use in a file's name. The name may come from another host's key.
#pragma once

#include <cctype>
#include <string>

namespace ratchetlog {

// A log's name as the start of a file's. It leads into no folder, hides no file, and looks like no option.
inline std::string as_file_name(std::string name) {
  for (char& letter : name) {
    const bool may_follow = &letter != name.data() && (letter == '.' || letter == '-');
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && !may_follow) letter = '_';
  }
  return name;
}

}  // namespace ratchetlog
