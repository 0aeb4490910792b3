// The records of one chunk. Each is cut into its syslog header and the rest, which go to separate streams
// with their like. The places of the fields follow the header, where they repeat with it and cost next to
// nothing.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "schema/log/format/record.hpp"
#include "schema/store/segment/frame.hpp"

namespace ratchetlog::segment {

class RecordFrameWriter {
 public:
  // At least half of what the record adds to a frame's content.
  static std::size_t estimate(const Record& record) {
    return record.raw.size() + record.peer.size() + record.sd.size() + 32;
  }

  // Requires a well-formed record.
  void add(const Record& record);

  // No bytes if there is no record.
  Buffer pack(int level) const;

 private:
  std::size_t count_ = 0;
  Micros received_at_ = 0;
  std::array<Micros, 2> event_times_{};  // The last whose header was stored whole, and the last other.
  std::string peer_;
  ByteWriter arrivals_;
  ByteWriter events_;
  ByteWriter numbers_;
  ByteWriter labels_;
  ByteWriter headers_;
  ByteWriter bodies_;
};

struct RecordFrame {
  std::vector<Record> records;  // Well formed. They point into `text`.
  std::unique_ptr<std::uint8_t[]> text;
  std::size_t memory = 0;

  // Nothing unless the content is exactly what a writer can have made.
  static std::optional<RecordFrame> parse(Bytes content);
};

}  // namespace ratchetlog::segment
