#include "daemon/pipeline/masker.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <nlohmann/json.hpp>

#include "daemon/pipeline/card_numbers.hpp"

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
  if (record.transport == Transport::kSaots || !mask(record.raw, raw_)) return record;
  record_ = record;
  record_.raw = raw_;
  if (!record.sd.empty()) mask_structured_data(record);
  return record_;
}

bool Masker::mask(std::string_view text, std::string& result) {
  bool has_masked = false;
  const auto hide = [&](std::string_view part) {
    if (part.empty()) return;
    if (!std::exchange(has_masked, true)) result = text;
    const auto start = result.begin() + (part.data() - text.data());
    std::replace_if(
        start, start + std::ssize(part), [](char c) { return c != '\n'; }, '*');
  };
  const auto hide_groups = [&](Pattern::Groups groups) {
    for (const auto& group : groups.subspan(groups.size() > 1 ? 1 : 0)) hide(group.value_or(""));
    return true;
  };
  for (const auto& [source, pattern] : settings_.patterns) {
    if (pattern.for_each_match(text, hide_groups) == Pattern::Result::kGaveUp) gave_up_ = true;
  }
  if (settings_.cards)
    for_each_card_number(text, [&](std::string_view card) { hide(hidden_part_of_card(card)); });
  return has_masked;
}

// The structured data repeats parts of the message, without the words around them that a pattern may need. So
// each text in it takes the asterisks of wherever it stands in the message.
void Masker::mask_structured_data(const Record& original) {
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
  structured_data_ = parsed.is_object() ? with_each_text(parsed, like_message)
                                              .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)
                                        : "";
  record_.sd =
      structured_data_.size() <= Record::kMaxStructuredData ? std::string_view(structured_data_) : "";
}

}  // namespace ratchetlog
