// Reads the fields of one file's lines, in their order. Unlike a message, a line may lean on those before it:
// for its year, and for its whole time if it only continues an entry.
#pragma once

#include <optional>
#include <utility>

#include "daemon/parse/file_dater.hpp"
#include "daemon/parse/header_reader.hpp"

namespace ratchetlog {

class LineParser {
 public:
  // `zone` is for times that name none.
  explicit LineParser(TimeZone zone) : dater_(std::move(zone)) {}

  // Optional: says what a FileSurvey or a person knows. Call it again for the file that follows in a
  // rotation.
  void begin_file(const FileFacts& facts);

  // Sets priority, event_time, host, app, procid, msgid, message and sd from `record.raw`, which is a line or
  // several that were joined. `written_by` is when the file last changed, or for a pipe the present.
  // `record.sd` points into this parser until the next call.
  void parse(Record& record, Micros written_by);

  // Whether the line just parsed continues the entry before it, as the lines of a stack trace do.
  bool continued() const { return continued_; }

 private:
  bool continues_entry(std::string_view line, const Header& header) const;
  void note_w3c_directive(std::string_view line);

  HeaderReader reader_;
  FileDater dater_;
  std::optional<Header::Form> entry_form_;  // Of the line that began the latest entry.
  bool entry_is_indented_ = false;
  std::optional<Micros> entry_time_;
  bool continued_ = false;
  bool awaits_windows_date_ = false;
  bool is_w3c_ = false;
  bool w3c_time_is_local_ = false;
};

}  // namespace ratchetlog
