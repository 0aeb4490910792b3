// The records of one request, held until all of it has been read. So a request is sealed whole or not at all.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "daemon/pipeline/record_sink.hpp"
#include "schema/log/format/arena.hpp"

namespace ratchetlog::input {

// An event of OTLP or Splunk HEC. Its record's raw bytes are a JSON object of all that came beside the
// message, a space, and the message without escapes. Reuse one object, and it stops allocating.
struct StructuredEvent {
  std::string properties;  // Members of a JSON object, each followed by a comma.
  std::string attributes;  // Likewise, but each is an object. They are also the record's structured data.
  std::string message;
  std::string host;  // A name that JSON has to escape cannot be a slice of the raw bytes, and is left out.
  std::string app;
  std::string procid;
  std::string msgid;
  std::optional<std::uint8_t> severity;
  std::optional<Micros> time;

  void clear();
};

// The contents of a JSON string that has no escapes, or a number's digits. Empty for any other JSON.
std::string_view unquoted_name(std::string_view json);

class StagedRecords {
 public:
  static constexpr std::size_t kMostRecords = 250'000;

  // `blank` has the time of receipt, the transport and the peer. `max_text` bounds all records together.
  StagedRecords(const Record& blank, std::size_t max_message, std::size_t max_text)
      : blank_(blank), max_message_(max_message), max_text_(max_text) {}

  const Record& blank() const { return blank_; }
  std::size_t max_message() const { return max_message_; }
  std::size_t size() const { return count_; }

  // Both copy, and throw HttpRefusal at a limit.
  void add(const Record& record);
  void add(const StructuredEvent& event);

  // Throws HttpRefusal if text of this size, which is on its way to a record, is already too much.
  void check_room_for(std::size_t text) const;

  // Frees each part once the sink has it.
  void deliver_to(RecordSink& sink);

 private:
  struct Part {
    Arena arena;
    std::vector<Record> records;
  };

  Record blank_;
  std::size_t max_message_;
  std::size_t max_text_;
  std::size_t count_ = 0;
  std::size_t text_ = 0;
  std::deque<Part> parts_;
  std::string raw_;
  std::string structured_data_;
};

}  // namespace ratchetlog::input
