#include "daemon/input/socket/relp/framer.hpp"

#include <algorithm>

namespace ratchetlog::input {
namespace {

constexpr unsigned kMostRelpDigits = 9;
constexpr std::size_t kLongestRelpCommand = 32;

bool is_ascii_letter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }

}  // namespace

std::optional<RelpFrame> RelpFramer::next(std::string_view& input) {
  if (field_ == Field::kDone) {
    field_ = Field::kNumber;
    digits_ = number_ = length_ = 0;
    data_seen_ = 0;
    command_.clear();
    if (!data_.empty()) std::string().swap(data_);
  }
  while (!input.empty() && fault_.empty()) {
    if (field_ == Field::kData) return read_data(input);
    const char byte = input.front();
    input.remove_prefix(1);
    if (read_header_byte(byte)) return complete({});
  }
  return std::nullopt;
}

bool RelpFramer::read_header_byte(char byte) {
  if (field_ == Field::kNumber) {
    if (byte == ' ' && digits_ > 0) {
      field_ = Field::kCommand;
    } else if (!read_digit(byte, number_)) {
      fault_ = byte == '\x16' ? "the sender speaks TLS" : "a frame does not start with a transaction number";
    }
  } else if (field_ == Field::kCommand) {
    if (byte == ' ' && !command_.empty()) {
      field_ = Field::kLength;
      digits_ = 0;
    } else if (is_ascii_letter(byte) && command_.size() < kLongestRelpCommand) {
      command_ += byte;
    } else {
      fault_ = "a frame has no command";
    }
  } else if (byte == ' ' && digits_ > 0) {
    field_ = Field::kData;
  } else if (byte == '\n' && digits_ > 0 && length_ == 0) {
    return true;
  } else if (!read_digit(byte, length_)) {
    fault_ = "a frame has no length";
  }
  return false;
}

bool RelpFramer::read_digit(char byte, std::uint32_t& value) {
  if (byte < '0' || byte > '9' || ++digits_ > kMostRelpDigits) return false;
  value = 10 * value + static_cast<std::uint32_t>(byte - '0');
  return true;
}

std::optional<RelpFrame> RelpFramer::read_data(std::string_view& input) {
  const std::string_view piece = input.substr(0, length_ - data_seen_);
  input.remove_prefix(piece.size());
  const bool in_one_piece = data_seen_ == 0 && !input.empty();
  data_seen_ += piece.size();
  if (!in_one_piece) data_ += piece.substr(0, max_data_ - data_.size());
  if (input.empty()) return std::nullopt;

  if (input.front() != '\n') {
    fault_ = "a frame is longer than it says";
    return std::nullopt;
  }
  input.remove_prefix(1);
  return complete(in_one_piece ? piece.substr(0, max_data_) : data_);
}

RelpFrame RelpFramer::complete(std::string_view data) {
  field_ = Field::kDone;
  return {number_, command_, {data, length_ > data.size() ? length_ : 0}};
}

}  // namespace ratchetlog::input
