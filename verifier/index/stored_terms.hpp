// The terms that an index keeps of a record: those that a filter can require, and a few that only it knows.
#pragma once

#include "schema/filter/terms.hpp"

namespace ratchetlog::indexing {

// Like the prefixes of names, these have a colon, which no word has.
inline constexpr std::string_view kTransportTermPrefix = "t:";  // Then its number, as a byte.
inline constexpr std::string_view kPriorityTermPrefix = "s:";   // Then its byte, if there is one.
inline constexpr std::string_view kReceivedTermPrefix = "r:";
inline constexpr std::string_view kEventTermPrefix = "e:";  // The sender's time, or else that of receipt.

// Identifiers rarely repeat, and would be most of an index. So only a short hash of these words is kept,
// after a prefix. The prefix alone is a term too, and says that a record has such a word.
inline constexpr std::string_view kHexTermPrefix = "x:";
inline constexpr std::string_view kLongTermPrefix = "y:";

inline constexpr std::size_t kSizeOfHashedTerm = 2 + sizeof(std::uint32_t);

// Each has a bit of its own.
enum Hashing : std::uint8_t { kNotHashed = 0, kHashedAsHex = 1, kHashedAsLong = 2 };

Hashing hashing_of(std::string_view term);
inline std::string_view prefix_for(Hashing hashing) {
  return hashing == kHashedAsHex ? kHexTermPrefix : kLongTermPrefix;
}

// Words without a letter are kept after this, apart from the rest, so a search within words can pass them by.
inline constexpr char kNumberMark = '#';

bool is_number(std::string_view term);
bool may_be_within_hex(std::string_view text);

// How a term of a filter is kept.
std::string stored_form_of(std::string_view term);
bool is_hashed(std::string_view stored);

inline std::int64_t second_of(Micros time) { return time / kSecond - (time % kSecond < 0 ? 1 : 0); }

// The prefix, and the whole second in a form that sorts.
std::string time_term(std::string_view prefix, Micros time);

// The start of that second.
Micros time_of_term(std::string_view term);

// Has only the priority or the transport that such a term names.
Record record_of_term(std::string_view term);

}  // namespace ratchetlog::indexing
