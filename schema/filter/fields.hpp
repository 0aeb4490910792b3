// The named values in a record, and the text that a search for a word covers. All of it is read from sealed
// bytes when it is asked for, so old logs have fields too. Any bytes are safe, from any thread.
#pragma once

#include <optional>
#include <string>

#include "schema/filter/field.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

// Those that came beside the message: a journal entry's fields, the members of a JSON object that the record
// starts with, and structured data. The journal's MESSAGE, and its names that start with __, are left out.
void for_each_attached_field(const Record& record, const FieldVisitor& visit);

// The same, without those that the structured data has.
void for_each_field_beside_sd(const Record& record, const FieldVisitor& visit);

// A record of OTLP or HEC has a JSON object before its message, whose last members are its structured data.
// This is that part of `raw`, which is `sd` without its first brace. It is empty for other records.
std::string_view sd_within_raw(const Record& record);

// Those inside the message: JSON members, and key=value pairs, with auditd's hex decoded.
void for_each_message_field(const Record& record, const FieldVisitor& visit);

// Both kinds, in that order.
void for_each_field(const Record& record, const FieldVisitor& visit);

// The first field with that full name, or else the first whose name ends so.
std::optional<std::string> field_value(const Record& record, std::string_view name);

// The message, host, app, procid and msgid, and each field's value that is not plain to see in the message.
void for_each_searchable_text(const Record& record, const std::function<void(std::string_view)>& visit);

bool is_audit_record(const Record& record);

// The IP address that `peer` starts with, without brackets and port; empty if there is none.
std::string_view peer_address_of(const Record& record);

// The host that the record names, or else the address that it came from; empty if there is neither.
std::string_view sender_of(const Record& record);

}  // namespace ratchetlog
