// An entry as text. Whatever a sender wrote, it cannot start a line or steer a terminal, unless it is `raw`
// and goes to none.
#pragma once

#include <string>
#include <vector>

#include "schema/filter/conditions.hpp"
#include "schema/filter/filter.hpp"
#include "schema/filter/words.hpp"
#include "verifier/output/found_entry.hpp"

namespace ratchetlog {

struct EntryStyle {
  std::string form;  // "short", "verbose", "json", "csv" or "raw".
  bool on_terminal = false;
  bool in_colour = false;
  TimeKind time = TimeKind::kReceived;
  bool names_log = false;    // In the forms for people; the others always do.
  bool has_context = false;  // JSON and CSV then say which entries are context.
  FilterOptions filter;      // `short` shows the journal fields that its words and fields ask for.
};

// `short` is like
//   42 2026-03-04T14:00:00.000000Z web1 sshd[311]: text
// after a mark such as [suspect] unless the entry is trusted, and [imported] if it came from a file.
// `verbose` adds an indented line for each field.
class EntryWriter {
 public:
  explicit EntryWriter(EntryStyle style);

  std::string heading() const;
  void append(std::string& out, const FoundEntry& entry) const { (this->*append_)(out, entry); }

 private:
  void append_short(std::string& out, const FoundEntry& entry) const;
  void append_verbose(std::string& out, const FoundEntry& entry) const;
  void append_json(std::string& out, const FoundEntry& entry) const;
  void append_csv(std::string& out, const FoundEntry& entry) const;
  void append_raw(std::string& out, const FoundEntry& entry) const;
  void append_notable_fields(std::string& out, const Record& record) const;

  EntryStyle style_;
  void (EntryWriter::*append_)(std::string&, const FoundEntry&) const;
  std::vector<Word> words_;
  std::vector<FieldCondition> fields_;
};

// For "always", "never" or "auto", which goes by standard output, TERM and NO_COLOR.
bool wants_colour(std::string_view choice);

}  // namespace ratchetlog
