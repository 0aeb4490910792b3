#include "daemon/input/journal/export_reader.hpp"

#include <algorithm>
#include <utility>

namespace ratchetlog::input {
namespace {

constexpr std::size_t kLongestExportName = 255;
constexpr std::size_t kShortExportField = 512;
constexpr std::size_t kMostExportFields = 2048;  // Twice what journald allows.
constexpr std::size_t kLargestEntryInFile = 32 << 20;

bool is_export_name(std::string_view name, bool takes_small_letters) {
  return !name.empty() && name.size() <= kLongestExportName && std::ranges::all_of(name, [&](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           (takes_small_letters && c >= 'a' && c <= 'z');
  });
}

}  // namespace

JournalExportReader::JournalExportReader(Origin origin, std::size_t max_message)
    : origin_(origin), max_message_(max_message) {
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
      if (++length_bytes_ == sizeof expected_) state_ = expected_ == 0 ? State::kAfterValue : State::kInValue;
    } else if (state_ == State::kInValue) {
      used = std::min<std::uint64_t>(expected_, bytes.size());
      keep(bytes.substr(0, used));
      expected_ -= used;
      if (expected_ == 0) state_ = State::kAfterValue;
    } else {
      if (bytes.front() != '\n') throw BadJournalExport("has a field of the wrong length");
      end_field();
    }
    bytes.remove_prefix(used);
  }
}

void JournalExportReader::finish(const OnEntry& on_entry) {
  if (state_ == State::kInLine && !field_.empty()) end_line(on_entry);
  if (state_ == State::kAfterValue) end_field();
  if (state_ != State::kInLine) throw BadJournalExport("is cut short");
  end_entry(on_entry);
}

void JournalExportReader::keep(std::string_view part) {
  const std::string_view kept = part.substr(0, kLongestExportName + 1 + max_message_ - field_.size());
  field_ += kept;
  cut_off_ += part.size() - kept.size();
  if (!part.empty()) ends_in_cr_ = state_ == State::kInLine && part.back() == '\r';
  entry_size_ += part.size();
  if (origin_ == Origin::kFile && entry_size_ > kLargestEntryInFile)
    throw BadJournalExport("has an entry over 32 MiB");
}

// A line without '=' names a value that follows its length.
void JournalExportReader::end_line(const OnEntry& on_entry) {
  // The format never has a CR in a value on a line, so this one is from a copy through Windows.
  if (std::exchange(ends_in_cr_, false)) {
    if (cut_off_ > 0) {
      --cut_off_;
    } else {
      field_.pop_back();
    }
  }
  if (field_.empty()) return end_entry(on_entry);
  const std::size_t equals = field_.find('=');
  if (!is_export_name(std::string_view(field_).substr(0, equals), origin_ == Origin::kUpload))
    throw BadJournalExport("has a line that is no field");
  if (equals != std::string::npos) return end_field();
  field_ += '=';
  length_bytes_ = 0;
  state_ = State::kInLength;
}

void JournalExportReader::end_field() {
  const bool is_vital = field_.size() <= kShortExportField ||
                        (field_.starts_with("MESSAGE=") && entry_.size() <= 8 * max_message_ + (1 << 20));
  const bool fits = ++fields_ <= kMostExportFields && (is_vital || entry_.size() <= 4 * max_message_);
  if (fits || origin_ == Origin::kFile) {
    entry_.add(field_, cut_off_);
  } else {
    entry_.leave_out(field_.size() + cut_off_ + 1);
  }
  field_.clear();
  cut_off_ = 0;
  state_ = State::kInLine;
}

void JournalExportReader::end_entry(const OnEntry& on_entry) {
  entry_size_ = 0;
  if (fields_ == 0) return;
  on_entry(entry_.record());
  entry_.reset(max_message_);
  fields_ = 0;
}

}  // namespace ratchetlog::input
