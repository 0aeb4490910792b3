// The members of an entry. JSON, CSV and the table `entries` of `sql` all go by this one list.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <variant>

#include "verifier/output/found_entry.hpp"
#include "verifier/output/table.hpp"

namespace ratchetlog {

// New ones go at the end.
enum class Member {
  kSeq,
  kPeriod,
  kTrust,
  kReceivedAt,
  kTransport,
  kPeer,
  kFacility,
  kSeverity,
  kHost,
  kApp,
  kProcid,
  kMsgid,
  kEventTime,
  kSd,
  kMessage,
  kFullLength,
  kRawB64,
  kRedacted,
  kLog,
  kSender,
  kFields
};

struct MemberInfo {
  Member member;
  std::string_view name;
  Cell::Kind kind;
  bool is_from_outside = true;  // Its text is not the program's own.
};

inline constexpr std::array<MemberInfo, 21> kMembers{{
    {Member::kSeq, "seq", Cell::Kind::kNumber, false},
    {Member::kPeriod, "period", Cell::Kind::kNumber, false},
    {Member::kTrust, "trust", Cell::Kind::kText, false},
    {Member::kReceivedAt, "received_at", Cell::Kind::kText, false},
    {Member::kTransport, "transport", Cell::Kind::kText, false},
    {Member::kPeer, "peer", Cell::Kind::kText},
    {Member::kFacility, "facility", Cell::Kind::kNumber, false},
    {Member::kSeverity, "severity", Cell::Kind::kNumber, false},
    {Member::kHost, "host", Cell::Kind::kText},
    {Member::kApp, "app", Cell::Kind::kText},
    {Member::kProcid, "procid", Cell::Kind::kText},
    {Member::kMsgid, "msgid", Cell::Kind::kText},
    {Member::kEventTime, "event_time", Cell::Kind::kText, false},
    {Member::kSd, "sd", Cell::Kind::kObject},
    {Member::kMessage, "message", Cell::Kind::kText},
    {Member::kFullLength, "full_length", Cell::Kind::kNumber, false},
    {Member::kRawB64, "raw_b64", Cell::Kind::kText},
    {Member::kRedacted, "redacted", Cell::Kind::kText},
    {Member::kLog, "log", Cell::Kind::kText},
    {Member::kSender, "sender", Cell::Kind::kText},
    {Member::kFields, "fields", Cell::Kind::kObject},
}};

// Null, a number or text.
using MemberValue = std::variant<std::monostate, std::int64_t, std::string_view>;

// Text points into the entry or into `scratch`.
MemberValue value_of(Member member, const FoundEntry& entry, std::string& scratch);

}  // namespace ratchetlog
