#include "schema/filter/terms.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "schema/base/unicode.hpp"
#include "schema/filter/fields.hpp"
#include "schema/filter/words.hpp"

namespace ratchetlog {

std::span<const std::string_view> TermReader::terms_of(const Record& record) {
  text_.clear();
  terms_.clear();
  for_each_searchable_text(record, [this](std::string_view text) {
    append_folded(text_, text);
    text_ += ' ';
    if (const std::optional<std::string> plain = without_colours(text)) append_folded(text_, *plain + ' ');
  });
  const std::size_t words_size = text_.size();
  const std::array<std::pair<std::string_view, std::string_view>, 3> names{
      {{kHostTermPrefix, record.text(record.host)},
       {kAppTermPrefix, record.text(record.app)},
       {kPeerTermPrefix, peer_address_of(record)}}};
  for (const auto& [prefix, name] : names) text_.append(prefix).append(name);

  std::string_view rest = text_;
  append_tokens(terms_, rest.substr(0, words_size));
  rest.remove_prefix(words_size);
  for (const auto& [prefix, name] : names) {
    terms_.push_back(rest.substr(0, prefix.size() + name.size()));
    rest.remove_prefix(terms_.back().size());
  }
  return terms_;
}

bool RequiredTerms::are_met(const std::function<bool(const std::string& term)>& has) const {
  return std::ranges::all_of(conditions, [&](const AnyOf& choices) {
    return std::ranges::any_of(
        choices, [&](const AllOf& terms) { return std::ranges::all_of(terms, std::cref(has)); });
  });
}

}  // namespace ratchetlog
