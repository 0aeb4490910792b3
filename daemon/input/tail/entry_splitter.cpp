#include "daemon/input/tail/entry_splitter.hpp"

#include <algorithm>

#include "daemon/input/tail/position.hpp"

namespace ratchetlog::input {
namespace {

std::string_view last_bytes_of(std::string_view text) {
  return text.substr(text.size() - std::min(text.size(), FilePosition::kTail));
}

}  // namespace

void EntrySplitter::feed(std::string_view bytes, const Rules& rules) {
  const std::string joined = recent_ + std::string(bytes);
  const std::string_view window = joined;
  const std::uint64_t window_offset = offset_ - recent_.size();
  std::size_t at = recent_.size();
  if (offset_ == 0 && window.starts_with("\xEF\xBB\xBF")) at = 3;
  for (std::size_t end = 0; (end = window.find('\n', at)) != std::string_view::npos; at = end + 1) {
    add_to_line(window.substr(at, end - at), rules.max_size);
    end_line(window_offset + end + 1, last_bytes_of(window.substr(0, end + 1)), rules);
  }
  add_to_line(window.substr(at), rules.max_size);
  offset_ += bytes.size();
  recent_ = last_bytes_of(window);
}

void EntrySplitter::add_to_line(std::string_view bytes, std::size_t max_size) {
  // A crash, or logrotate's copytruncate, leaves a run of NULs of any length before the next line.
  if (line_length_ == 0) bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of('\0')));
  line_length_ += bytes.size();
  line_ += bytes.substr(0, max_size - std::min(max_size, line_.size()));
}

void EntrySplitter::end_line(std::uint64_t end, std::string_view before_end, const Rules& rules) {
  const std::uint64_t length = line_length_ - (line_length_ > 0 && before_end.ends_with("\r\n") ? 1 : 0);
  const std::string_view line = std::string_view(line_).substr(0, length);
  const bool is_cut = length > line.size();
  if (line.empty()) {
    ++empty_lines_;
  } else if (!rules.starts_entry || is_cut) {
    finish_entry(rules);
    rules.take({{line, is_cut ? length : 0}, end, before_end});
  } else {
    // An entry that grows too long goes on in another record, so that nothing is lost.
    if (entry_.size() + empty_lines_ + 1 + line.size() > rules.max_size || rules.starts_entry(line))
      finish_entry(rules);
    if (!entry_.empty()) entry_.append(empty_lines_ + 1, '\n');
    entry_ += line;
    empty_lines_ = 0;
    entry_end_ = end;
    before_entry_end_ = before_end;
  }
  line_.clear();
  line_length_ = 0;
}

void EntrySplitter::finish_entry(const Rules& rules) {
  if (!entry_.empty()) rules.take({{entry_, 0}, entry_end_, before_entry_end_});
  entry_.clear();
}

void EntrySplitter::finish_line(const Rules& rules) {
  if (line_length_ > 0) end_line(offset_, recent_, rules);
  finish_entry(rules);
}

}  // namespace ratchetlog::input
