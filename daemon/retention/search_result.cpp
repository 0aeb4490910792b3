#include "daemon/retention/search_result.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "daemon/retention/order_list.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/store/open_source.hpp"

namespace ratchetlog {
namespace {

void add_found_entry(const std::string& line, SearchResult& result) {
  const auto is_shallow = [](int depth, auto /*event*/, auto& /*value*/) { return depth <= 1; };
  nlohmann::json entry = nlohmann::json::parse(line, is_shallow, false);
  if (!entry.is_object() || !entry["seq"].is_number_unsigned())
    throw Error("not an entry, as 'ratchetlog show --output json' prints it");
  if (!entry["redacted"].is_null()) return void(++result.redacted);
  if (entry["transport"] == "self") return void(++result.events);
  const nlohmann::json& encoded = entry["raw_b64"];
  const std::optional<Buffer> raw =
      encoded.is_string() ? from_base64(encoded.get<std::string>()) : std::nullopt;
  if (!raw) throw Error("lacks the member raw_b64");
  const auto [place, is_new] = result.messages.emplace(entry["seq"].get<std::int64_t>(), *raw);
  if (!is_new && place->second != *raw)
    throw Error("has a second record {}; search one log at a time", place->first);
}

}  // namespace

SearchResult SearchResult::parse(std::string_view saved) {
  SearchResult result;
  std::istringstream lines(as_utf8(saved).value_or(""));
  std::int64_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    naming_in_errors(fmt::format("line {}", number), [&] { add_found_entry(line, result); });
  }
  if (result.messages.empty()) throw Error("has no record that can be redacted");
  if (result.messages.size() > OrderList::kMaxOrders) {
    throw Error("has {} records, and one list takes {}; divide the search with --seq or --since",
                result.messages.size(), OrderList::kMaxOrders);
  }
  return result;
}

void prove_search_result(SearchResult result, std::span<const std::filesystem::path> stores,
                         const std::vector<LogKeyPtr>& keys, const sign::Registry& registry,
                         const std::function<void(const Proof&, const CheckedProof&)>& take) {
  std::map<std::int64_t, Buffer>& left = result.messages;
  std::map<std::int64_t, std::string> refusals;
  std::optional<Digest> log;
  for (const std::filesystem::path& store : stores) {
    const auto source = open_source(store);
    source->require_tables();
    const auto [first, last] =
        source->read([](LogQueries& queries) { return std::pair(queries.first_seq(), queries.last_seq()); });
    for (auto next = left.lower_bound(first.value_or(0)); next != left.end() && next->first <= last;) {
      const auto wanted = next++;
      const std::int64_t seq = wanted->first;
      std::optional<Proof> proof;
      CheckedProof checked;
      try {
        proof = source->read([&](LogQueries& queries) { return Proof::of(queries, seq); });
        checked = check_proof(*proof, keys, registry);
      } catch (const Error& error) {
        checked.refusal = error.what();
      }
      if (checked.refusal.empty() && !std::ranges::equal(bytes_of(checked.record.raw), wanted->second))
        checked.refusal = "it is not the record that the search found";
      if (!checked.refusal.empty()) {
        refusals[seq] = fmt::format("{}: {}", store.string(), checked.refusal);
        continue;
      }
      if (std::exchange(log, proof->seal.log).value_or(proof->seal.log) != proof->seal.log)
        throw Error("the records are of several logs; search one at a time");
      take(*proof, checked);
      left.erase(wanted);
    }
  }
  if (left.empty()) return;
  const std::int64_t seq = left.begin()->first;
  throw Error("record {} cannot be proved: {}", seq,
              refusals.contains(seq) ? refusals.at(seq) : "it is in none of the stores");
}

}  // namespace ratchetlog
