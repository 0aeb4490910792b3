#include "daemon/pipeline/masker.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <nlohmann/json.hpp>
#include <vector>

#include "daemon/pipeline/card_numbers.hpp"
#include "schema/filter/fields.hpp"
#include "schema/filter/json_members.hpp"

namespace ratchetlog {
namespace {

// The search for the values of structured data may read a message this many times over. A hit costs as much
// as so many bytes.
constexpr std::size_t kMostSearches = 256;
constexpr std::size_t kCostOfHit = 256;

// All but the last four digits, by which people tell their cards apart.
std::string_view hidden_part_of_card(std::string_view card) {
  for (int digits = 0; digits < 4; card.remove_suffix(1)) digits += card.back() >= '0' ? 1 : 0;
  return card;
}

bool is_word_byte(std::string_view text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

std::size_t start_in(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

// The values that are strings, with their quotes, of the JSON objects in a text.
std::vector<std::string_view> json_strings_in(std::string_view text) {
  std::vector<std::string_view> strings;
  for (std::size_t brace = text.find('{'); brace < text.size(); brace = text.find('{', brace)) {
    const std::string_view object =
        text.substr(brace, for_each_json_member(text.substr(brace), [](const RecordField&) {}));
    brace += object.size();
    if (!object.ends_with('}')) continue;
    for (std::size_t at = object.find('"'); at < object.size(); at = object.find('"', at)) {
      const std::string_view string = object.substr(at, json_string_length(object.substr(at)));
      at = object.find_first_not_of(" \t\r\n", at + string.size());
      if (at < object.size() && object[at] != ':') strings.push_back(string);
    }
  }
  return strings;
}

// A masked number is no longer JSON. Quotes take the place of two of its asterisks, so that its length stays.
void quote_masked_numbers(std::string& json) {
  for (std::size_t at = json.find_first_of("\"*"); at < json.size(); at = json.find_first_of("\"*", at)) {
    if (json[at] == '"') {
      at += json_string_length(std::string_view(json).substr(at));
      continue;
    }
    const std::size_t start = json.find_last_of("{[:,", at) + 1;
    const std::size_t end = std::min(json.find_first_of(",]}", at), json.size());
    if (json.compare(at, 2, "**") != 0) return;
    json.replace(start, end - start, '"' + json.substr(start, end - start).erase(at - start, 2) + '"');
    at = end;
  }
}

// A match's groups, or all of it if the pattern has none.
Pattern::Groups secrets_in(Pattern::Groups match) { return match.subspan(match.size() > 1 ? 1 : 0); }

nlohmann::json with_each_text(const nlohmann::json& value,
                              const std::function<std::string(const std::string&)>& change) {
  if (value.is_string()) return change(value.get<std::string>());
  if (value.is_number()) {
    const std::string changed = change(value.dump());
    return changed == value.dump() ? value : nlohmann::json(changed);
  }
  if (!value.is_structured()) return value;
  nlohmann::json result(value.type());
  for (const auto& member : value.items()) {
    if (value.is_array()) {
      result.push_back(with_each_text(member.value(), change));
    } else {
      result[change(member.key())] = with_each_text(member.value(), change);
    }
  }
  return result;
}

}  // namespace

const Record& Masker::masked(const Record& record) {
  gave_up_ = false;
  // A device has signed its message as it is.
  if (record.transport == Transport::kSaots) return record;
  raw_.clear();
  for (const auto& [source, pattern] : settings_.patterns) {
    if (pattern.search(record.raw) != Pattern::Result::kNoMatch) mask_matches(pattern, record.raw);
  }
  if (settings_.cards) {
    for_each_card_number(record.raw, [&](std::string_view card) {
      const std::size_t start = start_in(record.raw, card);
      hide(record.raw, start, start + hidden_part_of_card(card).size());
    });
  }
  if (raw_.empty()) return record;
  record_ = record;
  record_.raw = raw_;
  if (!record.sd.empty()) mask_structured_data(record);
  return record_;
}

// JSON needs no space after a value, so \S+ would run on over the fields that follow. Each string is
// therefore searched alone first, and what matches there is blanked for the search of the whole.
void Masker::mask_matches(const Pattern& pattern, std::string_view raw) {
  std::string rest(raw);
  for (const std::string_view string : json_strings_in(raw)) {
    const auto between_quotes = [&](std::string_view part) {
      const auto place = [&](std::size_t at) {
        return start_in(raw, string) + std::clamp<std::size_t>(at, 1, string.size() - 1);
      };
      return std::pair(place(start_in(string, part)), place(start_in(string, part) + part.size()));
    };
    const Pattern::Result result = pattern.for_each_match(string, [&](Pattern::Groups match) {
      for (const auto& secret : secrets_in(match)) {
        const auto [start, end] = between_quotes(secret.value_or(string.substr(0, 0)));
        hide(raw, start, end);
      }
      const auto [start, end] = between_quotes(match.front().value_or(string));
      rest.replace(start, end - start, end - start, ' ');
      return true;
    });
    if (result == Pattern::Result::kGaveUp) break;
  }
  const Pattern::Result result = pattern.for_each_match(rest, [&](Pattern::Groups match) {
    for (const auto& secret : secrets_in(match)) {
      if (secret) hide(raw, start_in(rest, *secret), start_in(rest, *secret) + secret->size());
    }
    return true;
  });
  gave_up_ = gave_up_ || result == Pattern::Result::kGaveUp;
}

void Masker::hide(std::string_view raw, std::size_t start, std::size_t end) {
  if (start < end && raw_.empty()) raw_ = raw;
  for (std::size_t at = start; at < end; ++at) raw_[at] = raw[at] == '\n' ? '\n' : '*';
}

// Readers tell by its bytes that structured data repeats a part of the record, so the two are kept alike.
void Masker::mask_structured_data(const Record& original) {
  const std::string_view repeated = sd_within_raw(original);
  const std::size_t start = repeated.empty() ? 0 : start_in(original.raw, repeated);
  structured_data_.assign("{").append(raw_, start, repeated.size());
  quote_masked_numbers(structured_data_);
  if (nlohmann::json::accept(structured_data_)) {
    std::ranges::copy(std::string_view(structured_data_).substr(1), &raw_[start]);
  } else {
    structured_data_ = structured_data_like_message(original);
  }
  record_.sd =
      structured_data_.size() <= Record::kMaxStructuredData ? std::string_view(structured_data_) : "";
}

// The structured data repeats parts of the message, without the words around them that a pattern may need. So
// each text in it takes the asterisks of wherever it stands in the message.
std::string Masker::structured_data_like_message(const Record& original) const {
  const std::string_view raw = original.raw;
  const std::size_t most_searched = kMostSearches * (raw.size() + kCostOfHit);
  std::size_t searched = 0;
  const auto like_message = [&](const std::string& plain) {
    std::string text = plain;
    bool is_found = false;
    for (std::size_t at = 0; !plain.empty() && searched <= most_searched; ++at) {
      const void* found = memmem(raw.data() + at, raw.size() - at, plain.data(), plain.size());
      if (found == nullptr) break;
      at = static_cast<std::size_t>(static_cast<const char*>(found) - raw.data());
      searched += plain.size() + kCostOfHit;
      // A short value may occur inside a secret by chance, and masking it would tell of that.
      if (is_word_byte(raw, at - 1) || is_word_byte(raw, at + plain.size())) continue;
      for (std::size_t i = 0; i < plain.size(); ++i) text[i] = raw_[at + i] == '*' ? '*' : text[i];
      is_found = true;
    }
    searched += raw.size();
    // It was written with escapes, so there is no telling which part was masked.
    if (!is_found || searched > most_searched) text.assign(text.size(), '*');
    return text;
  };
  const auto parsed = nlohmann::json::parse(original.sd, nullptr, false);
  if (!parsed.is_object()) return "";
  return with_each_text(parsed, like_message).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace ratchetlog
