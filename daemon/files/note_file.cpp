#include "daemon/files/note_file.hpp"

#include <fcntl.h>

#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog {

std::vector<std::string> read_note(const std::filesystem::path& file) {
  try {
    return tidy_lines(read_small_file(file, 4096));
  } catch (const Error&) {
    return {};
  }
}

void write_note(const std::filesystem::path& file, std::string_view text) {
  const std::string draft = file.string() + ".new";
  const Descriptor out(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644));
  if (!out) fail_on(file);
  write_all(out, bytes_of(text), file);
  require_io(rename(draft.c_str(), file.c_str()) == 0, file);
}

}  // namespace ratchetlog
