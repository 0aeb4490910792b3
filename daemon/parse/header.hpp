// What the readers of the several header forms find. Every view points into the message.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "daemon/parse/scanner.hpp"
#include "daemon/parse/timestamp.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

class StructuredData;

struct Header {
  // Where the time was found. From kColumn on, it may as well be part of the text.
  enum class Form : std::uint8_t {
    kText,        // At the start, after a label or in brackets, if anywhere.
    kFields,      // The line is JSON or key=value pairs, with a time or not.
    kColumn,      // In a later column of a table.
    kBareNumber,  // A whole number at the start.
  };

  Form form = Form::kText;
  std::optional<std::uint8_t> priority;
  std::optional<Timestamp> time;
  std::string_view host;
  std::string_view app;
  std::string_view procid;
  std::string_view msgid;
  std::string_view sd;       // JSON, and so not part of the message.
  std::string_view message;  // All that follows PRI, until a reader takes a header from its front.
};

// "1 TIME HOST APP PROCID MSGID [SD] text". False, with `header` unchanged, for any other form.
bool read_rfc5424_header(Header& header, StructuredData& structured_data);

// "TIME HOST TAG[PID]: text" and its many relatives, where any part may be missing.
void read_bsd_header(Header& header, Transport transport);

// JSON, key=value pairs, CEF, LEEF and Windows events in XML. Fills in what the header lacks.
void read_named_fields(Header& header);

// The time in a line of an application's or a web server's log, which follows no syslog form.
void read_application_time(Header& header, Transport transport);

}  // namespace ratchetlog
