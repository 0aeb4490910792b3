// The lines of a text log, however it was compressed, encoded and broken into lines.
#pragma once

#include <memory>

#include "daemon/input/file/source.hpp"
#include "daemon/parse/framer.hpp"

namespace ratchetlog {

class TextLines {
 public:
  // Reads only the start. Throws BadInput if that is not text, unless `force` is set.
  TextLines(std::unique_ptr<Source> bytes, bool force);

  // Only reading compressed data to its end shows whether it is sound.
  bool was_compressed() const { return was_compressed_; }

  // Passes on the lines in the next piece of the file, and is false at the end. Empty lines, and NULs
  // that lead a line, are left out. A line longer than a record can hold is cut.
  bool read_some(const Framer::OnFrame& on_line);

 private:
  std::string_view tidy(std::string_view text);

  std::unique_ptr<Lookahead> text_;
  Framer framer_;
  bool was_compressed_ = false;
  bool lines_end_in_cr_ = false;
  bool at_line_start_ = true;
  std::string tidied_;
};

}  // namespace ratchetlog
