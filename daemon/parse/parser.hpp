// Reads the fields of a syslog message, in any of the forms in docs/reference/parsing.md. Nothing is refused:
// a doubtful field stays absent, and its text stays in the message.
#pragma once

#include <utility>

#include "daemon/parse/dater.hpp"
#include "daemon/parse/header_reader.hpp"
#include "daemon/parse/time_zone.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

class SyslogParser {
 public:
  // `zone` is for times that name none.
  explicit SyslogParser(TimeZone zone) : dater_(std::move(zone)) {}

  // Sets priority, event_time, host, app, procid, msgid, message and sd, from raw, received_at and
  // transport alone. They are always well formed. `record.sd` points into this parser until the next call.
  void parse(Record& record);

 private:
  Dater dater_;
  HeaderReader reader_;
};

}  // namespace ratchetlog
