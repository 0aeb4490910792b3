// Splits a stream into RELP frames, TXNR SP COMMAND SP DATALEN [SP DATA] LF, however it is cut up.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/parse/framer.hpp"

namespace ratchetlog::input {

struct RelpFrame {
  std::uint32_t number;
  std::string_view command;
  Frame data;
};

class RelpFramer {
 public:
  // Keeps `max_data` bytes of a frame's data, and skips the rest.
  explicit RelpFramer(std::size_t max_data) : max_data_(max_data) {}

  // Consumes `input` up to the end of the next frame, or all of it. The frame is valid until the next call.
  // After a fault it consumes nothing.
  std::optional<RelpFrame> next(std::string_view& input);

  // Empty unless the stream is not RELP.
  std::string_view fault() const { return fault_; }

  std::size_t buffered() const { return data_.empty() ? 0 : data_.capacity(); }

 private:
  enum class Field { kNumber, kCommand, kLength, kData, kDone };

  // Returns whether the byte ended a frame without data.
  bool read_header_byte(char byte);
  bool read_digit(char byte, std::uint32_t& value);
  std::optional<RelpFrame> read_data(std::string_view& input);
  RelpFrame complete(std::string_view data);

  std::size_t max_data_;
  Field field_ = Field::kNumber;
  unsigned digits_ = 0;
  std::uint32_t number_ = 0;
  std::uint32_t length_ = 0;
  std::size_t data_seen_ = 0;
  std::string command_;
  std::string data_;  // Only of a frame that spans calls.
  std::string_view fault_;
};

}  // namespace ratchetlog::input
