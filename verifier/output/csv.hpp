// Entries for a spreadsheet, which must not take a sender's text for a formula.
#pragma once

#include "verifier/rules/report.hpp"

namespace ratchetlog {

inline constexpr std::string_view kCsvHeading =
    "seq,period,trust,received_at,transport,peer,facility,severity,host,app,procid,msgid,event_time,sd,"
    "message,full_length,redacted\n";

void append_csv(std::string& out, const Entry& entry);

}  // namespace ratchetlog
