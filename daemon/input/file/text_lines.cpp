#include "daemon/input/file/text_lines.hpp"

#include "daemon/input/file/compression.hpp"
#include "daemon/input/file/encoding.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

TextLines::TextLines(std::unique_ptr<Source> bytes, bool force)
    : text_(std::make_unique<Lookahead>(std::move(bytes))), framer_(Record::kMaxRaw, Framer::Rules::kLines) {
  was_compressed_ = is_compressed(*text_);
  text_ = decoded(decompressed(std::move(text_)));
  if (!force) require_text(*text_);

  // Where there are line feeds, a CR alone is content: a sender must not be able to start a line with it.
  const std::string_view start = text_->peek(Record::kMaxRaw);
  lines_end_in_cr_ = start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos;
}

bool TextLines::read_some(const Framer::OnFrame& on_line) {
  const std::string_view text = text_->next();
  if (text.empty()) {
    framer_.finish(on_line);
    return false;
  }
  framer_.feed(tidy(text), on_line);
  return true;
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
