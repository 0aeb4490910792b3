#include "daemon/parse/parser.hpp"

namespace ratchetlog {

void SyslogParser::parse(Record& record) {
  const Header header = reader_.read(record.raw, record.transport);
  set_fields(record, header);
  record.event_time = header.time ? dater_.instant_of(*header.time, record.received_at) : std::nullopt;
}

}  // namespace ratchetlog
