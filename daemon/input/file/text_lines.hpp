// The lines of a text log, however it was compressed, encoded and broken into lines.
#pragma once

#include <memory>
#include <optional>

#include "daemon/input/file/encoding.hpp"
#include "daemon/input/file/source.hpp"
#include "daemon/input/journal/export_reader.hpp"
#include "daemon/parse/framer.hpp"

namespace ratchetlog {

class TextLines {
 public:
  // Reads only the start. Throws BadInput if that is not text, unless it is forced.
  TextLines(std::unique_ptr<Source> bytes, const TextOptions& options);

  // Whether only reading to the end shows that the file is sound, as for compressed data.
  bool may_be_damaged() const { return may_be_damaged_; }

  // Passes on the lines in the next piece of the file, and is false at the end. Empty lines, and NULs
  // that lead a line, are left out. A line longer than a record can hold is cut.
  bool read_some(const Framer::OnFrame& on_line);

  // In the journal's export format a "line" is a whole entry. During `on_line`, these are its fields.
  const Record* journal_entry() const { return journal_entry_; }

 private:
  void read_entries(std::string_view text, const Framer::OnFrame& on_line);
  std::string_view tidy(std::string_view text);

  std::unique_ptr<Lookahead> text_;
  Framer framer_;
  std::optional<input::JournalExportReader> journal_;
  const Record* journal_entry_ = nullptr;
  bool may_be_damaged_ = false;
  bool lines_end_in_cr_ = false;
  bool at_line_start_ = true;
  std::string tidied_;
};

}  // namespace ratchetlog
