#include "daemon/files/note_file.hpp"

#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/whole_file.hpp"

namespace ratchetlog {

std::vector<std::string> read_note(const std::filesystem::path& file) {
  try {
    return tidy_lines(read_small_file(file, 4096));
  } catch (const Error&) {
    return {};
  }
}

void write_note(const std::filesystem::path& file, std::string_view text) {
  write_whole_file(file, text, 0644, IfPresent::kReplace, {.sync = [](const std::filesystem::path&) {}});
}

}  // namespace ratchetlog
