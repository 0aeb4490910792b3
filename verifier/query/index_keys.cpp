#include "verifier/query/index_keys.hpp"

#include "schema/base/calendar.hpp"
#include "verifier/index/stored_terms.hpp"

namespace ratchetlog {
namespace {

using indexing::CountedTerms;

// With `falls_back`, the key takes its value from elsewhere if the record has no such name.
CountedTerms terms_of_name(std::string_view prefix, bool falls_back) {
  return {prefix, [prefix, falls_back](std::string_view term) -> std::optional<std::string> {
            if (falls_back && term == prefix) return std::nullopt;
            return std::string(term.substr(prefix.size()));
          }};
}

CountedTerms terms_of_member(std::string_view prefix, const CountKey& key, const std::string& log_name) {
  return {prefix, [&key, &log_name](std::string_view term) {
            const Record record = indexing::record_of_term(term);
            return key.value_of({{0, std::nullopt, Trust::kTrusted, record}, log_name});
          }};
}

CountedTerms terms_of_time(const CountKey& key) {
  return {key.time == TimeKind::kEvent ? indexing::kEventTermPrefix : indexing::kReceivedTermPrefix,
          [length = key.bucket, start = std::optional<Micros>(),
           text = std::string()](std::string_view term) mutable {
            const Micros bucket = start_of_bucket(indexing::time_of_term(term), length);
            if (std::exchange(start, bucket) != bucket) text = format_instant(bucket);
            return text;
          }};
}

std::optional<CountedTerms> terms_of_key(const CountKey& key, const std::string& log_name) {
  using enum CountKey::Kind;
  switch (key.kind) {
    case kHost: return terms_of_name(kHostTermPrefix, false);
    case kSender: return terms_of_name(kHostTermPrefix, true);
    case kApp: return terms_of_name(kAppTermPrefix, false);
    case kPeer: return terms_of_name(kPeerTermPrefix, true);
    case kFacility:
    case kSeverity: return terms_of_member(indexing::kPriorityTermPrefix, key, log_name);
    case kTransport:
    case kLog: return terms_of_member(indexing::kTransportTermPrefix, key, log_name);
    case kTime: return key.bucket % kSecond == 0 ? std::optional(terms_of_time(key)) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<std::vector<CountedTerms>> counted_terms_for(const std::vector<CountKey>& keys,
                                                           const std::string& log_name) {
  std::vector<CountedTerms> all;
  for (const CountKey& key : keys) {
    std::optional<CountedTerms> terms = terms_of_key(key, log_name);
    if (!terms) return std::nullopt;
    all.push_back(*std::move(terms));
  }
  return all;
}

}  // namespace ratchetlog
