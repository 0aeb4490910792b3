#include "daemon/input/file/text_lines.hpp"

#include "daemon/input/file/compression.hpp"
#include "daemon/input/file/encoding.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

TextLines::TextLines(std::unique_ptr<Source> bytes, const TextOptions& options)
    : text_(std::make_unique<Lookahead>(std::move(bytes))), framer_(Record::kMaxRaw, Framer::Rules::kLines) {
  may_be_damaged_ = is_compressed(*text_) || options.encoding;
  text_ = decoded(decompressed(std::move(text_)), options);
  if (input::JournalExportReader::begins(text_->peek(Record::kMaxName))) {
    journal_.emplace(input::JournalExportReader::Origin::kFile, Record::kMaxRaw);
    may_be_damaged_ = true;
    return;
  }
  if (!options.force) require_text(*text_);

  // Where there are line feeds, a CR alone is content: a sender must not be able to start a line with it.
  const std::string_view start = text_->peek(Record::kMaxRaw);
  lines_end_in_cr_ = start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos;
}

bool TextLines::read_some(const Framer::OnFrame& on_line) {
  const std::string_view text = text_->next();
  if (journal_) {
    read_entries(text, on_line);
    return !text.empty();
  }
  if (text.empty()) {
    framer_.finish(on_line);
    return false;
  }
  framer_.feed(tidy(text), on_line);
  return true;
}

// Empty `text` marks the end.
void TextLines::read_entries(std::string_view text, const Framer::OnFrame& on_line) try {
  const input::JournalExportReader::OnEntry on_entry = [&](const Record& entry) {
    journal_entry_ = &entry;
    on_line({entry.raw, entry.full_length});
    journal_entry_ = nullptr;
  };
  if (text.empty()) return journal_->finish(on_entry);
  journal_->feed(text, on_entry);
} catch (const input::BadJournalExport& fault) {
  throw BadInput(
      "the journal export {}; to import it as lines, use `(echo; cat FILE) | ratchetlogctl import --force -`",
      fault.what());
}

// A crash, or logrotate's copytruncate, leaves a run of NULs of any length before the next line.
std::string_view TextLines::tidy(std::string_view text) {
  if (!lines_end_in_cr_ && text.find('\0') == std::string_view::npos) {
    at_line_start_ = text.back() == '\n';
    return text;
  }
  tidied_.clear();
  for (const char c : text) {
    if (c == '\0' && at_line_start_) continue;
    tidied_ += c == '\r' && lines_end_in_cr_ ? '\n' : c;
    at_line_start_ = tidied_.back() == '\n';
  }
  return tidied_;
}

}  // namespace ratchetlog
