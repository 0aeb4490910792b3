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

// Words without a letter are kept after this, apart from the rest, so a search within words can pass them by.
inline constexpr char kNumberMark = '#';

bool is_number(std::string_view term);
bool may_be_within_hex(std::string_view text);

// How a term of a filter is kept.
std::string stored_form_of(std::string_view term);
bool is_hashed(std::string_view stored);

// The prefix, and the whole second in a form that sorts.
std::string time_term(std::string_view prefix, Micros time);

// The start of that second.
Micros time_of_term(std::string_view term);

// Has only the priority or the transport that such a term names.
Record record_of_term(std::string_view term);

class StoredTermReader {
 public:
  // Numbers come without their mark, which is cheaper to add once for each that is distinct. Terms can
  // repeat. Valid until the next call.
  std::span<const std::string_view> terms_of(const Record& record);

 private:
  struct Second {
    std::optional<std::int64_t> number;
    std::string term;

    std::string_view term_for(std::string_view prefix, Micros time);
  };

  TermReader reader_;
  std::vector<std::string_view> terms_;
  std::vector<std::string> hashed_;
  std::string transport_{"t:?"};
  std::string priority_{"s:?"};
  Second received_;
  Second event_;
};

}  // namespace ratchetlog::indexing
