// The habits of particular products.
#pragma once

#include <string_view>

#include "daemon/parse/header.hpp"

namespace ratchetlog {

// The LINK-5-CHANGED of text that begins "%LINK-5-CHANGED:", or nothing.
std::string_view cisco_mnemonic(std::string_view text);

// Counters, origin and time, each closed by a colon: "9021: sw1: 000412: *Mar  4 10:15:02.318 UTC: ".
bool take_cisco_prefix(Scanner& text, Header& header);

// UniFi's hardware address and firmware: "00005e005302,AP-Model-6.1.2+100: ".
bool take_unifi_label(Scanner& text);

// The first word of these payloads can look like a tag.
inline bool is_security_event_format(std::string_view name) { return name == "CEF" || name == "LEEF"; }

// Whether this is how some product begins its text, so that the word before it must be the host.
bool begins_known_payload(std::string_view text);

// The "MSWinEventLog" with which the text begins, or nothing.
std::string_view snare_name(std::string_view text);

// AIX's "Message forwarded from aix07: ". Returns the host, or nothing.
std::string_view take_forwarded_from(Scanner& text);

// auditd puts the time and the host among key=value pairs. This fills in what the header lacks, and leaves
// the message whole.
void read_audit_fields(Header& header);

}  // namespace ratchetlog
