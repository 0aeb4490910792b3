#include "daemon/input/http/journal_export.hpp"

#include <algorithm>

#include "daemon/input/http/decoders.hpp"
#include "daemon/input/http/refusal.hpp"

namespace ratchetlog::input {
namespace {

constexpr std::size_t kLongestExportName = 255;
constexpr std::size_t kShortExportField = 512;
constexpr std::size_t kMostExportFields = 2048;  // Twice what journald allows.

[[noreturn]] void refuse_export() {
  throw HttpRefusal(400, "the body is not in the journal's export format");
}

bool is_export_name(std::string_view name) {
  return !name.empty() && name.size() <= kLongestExportName && std::ranges::all_of(name, [](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_';
  });
}

}  // namespace

JournalExportReader::JournalExportReader(std::size_t max_message) : max_message_(max_message) {
  entry_.reset(max_message_);
}

void JournalExportReader::feed(std::string_view bytes, const OnEntry& on_entry) {
  while (!bytes.empty()) {
    std::size_t used = 1;
    if (state_ == State::kInLine) {
      const std::size_t end = bytes.find('\n');
      keep(bytes.substr(0, end));
      if (end == std::string_view::npos) return;
      used = end + 1;
      end_line(on_entry);
    } else if (state_ == State::kInLength) {
      expected_ |= std::uint64_t{static_cast<std::uint8_t>(bytes.front())} << 8 * length_bytes_;
      if (++length_bytes_ == sizeof expected_) state_ = State::kInValue;
    } else if (state_ == State::kInValue) {
      used = std::min<std::uint64_t>(expected_, bytes.size());
      keep(bytes.substr(0, used));
      expected_ -= used;
      if (expected_ == 0) state_ = State::kAfterValue;
    } else {
      if (bytes.front() != '\n') refuse_export();
      end_field();
    }
    bytes.remove_prefix(used);
  }
}

void JournalExportReader::finish(const OnEntry& on_entry) {
  if (state_ == State::kInLine && !field_.empty()) end_line(on_entry);
  if (state_ != State::kInLine) refuse_export();
  end_entry(on_entry);
}

void JournalExportReader::keep(std::string_view part) {
  const std::string_view kept = part.substr(0, kLongestExportName + 1 + max_message_ - field_.size());
  field_ += kept;
  cut_off_ += part.size() - kept.size();
}

// A line without '=' names a value that follows its length.
void JournalExportReader::end_line(const OnEntry& on_entry) {
  if (field_.empty()) return end_entry(on_entry);
  const std::size_t equals = field_.find('=');
  if (!is_export_name(std::string_view(field_).substr(0, equals))) refuse_export();
  if (equals != std::string::npos) return end_field();
  field_ += '=';
  length_bytes_ = 0;
  state_ = State::kInLength;
}

// A huge entry is cut and never refused, since its sender would try it again for ever.
void JournalExportReader::end_field() {
  const bool is_vital = field_.size() <= kShortExportField ||
                        (field_.starts_with("MESSAGE=") && entry_.size() <= 8 * max_message_ + (1 << 20));
  if (++fields_ <= kMostExportFields && (is_vital || entry_.size() <= 4 * max_message_)) {
    entry_.add(field_, cut_off_);
  } else {
    entry_.leave_out(field_.size() + cut_off_ + 1);
  }
  field_.clear();
  cut_off_ = 0;
  state_ = State::kInLine;
}

void JournalExportReader::end_entry(const OnEntry& on_entry) {
  if (fields_ == 0) return;
  on_entry(entry_.record());
  entry_.reset(max_message_);
  fields_ = 0;
}

void decode_journal_export(const DecodeJob& job) {
  const JournalExportReader::OnEntry on_entry = [&](const Record& entry) {
    job.records.add(received_like(job.records.blank(), entry));
  };
  JournalExportReader reader(job.records.max_message());
  reader.feed(job.request.body, on_entry);
  reader.finish(on_entry);
}

}  // namespace ratchetlog::input
