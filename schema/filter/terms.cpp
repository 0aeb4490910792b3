#include "schema/filter/terms.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "schema/base/unicode.hpp"
#include "schema/filter/fields.hpp"
#include "schema/filter/term_padding.hpp"
#include "schema/filter/words.hpp"

namespace ratchetlog {
namespace {

// Texts end to end. It has room to spare, so it grows at less cost than a string.
class JoinedTexts {
 public:
  void clear() { size_ = 0; }

  void add(std::string_view text) {
    if (size_ + text.size() + kTermPadding > room_.size())
      room_.resize(2 * (size_ + text.size() + kTermPadding));
    size_ += text.copy(&room_[size_], text.size());
  }

  void add_with_space(std::string_view text) {
    add(text);
    room_[size_++] = ' ';
  }

  // Spaces bring it to a multiple of eight bytes, for which folding is fastest.
  std::string_view rounded_up() {
    add("        ");
    size_ -= size_ % 8;
    return view();
  }

  std::string_view view() const { return {room_.data(), size_}; }
  std::string_view padded_view() const { return {room_.data(), size_ + kTermPadding}; }

 private:
  std::string room_;
  std::size_t size_ = 0;
};

}  // namespace

std::span<const std::string_view> TermReader::terms_of(const Record& record) {
  // One long text is folded much faster than several short ones.
  thread_local JoinedTexts of_this_thread;
  JoinedTexts& joined = of_this_thread;
  joined.clear();
  for_each_searchable_text(record, [&](std::string_view text) { joined.add_with_space(text); });
  if (joined.view().find('\033') != std::string_view::npos) {
    for_each_searchable_text(
        record, [&](std::string_view text) { joined.add_with_space(without_colours(text).value_or("")); });
  }
  text_.clear();
  append_folded(text_, joined.rounded_up());
  const std::size_t words_size = text_.size();

  const std::array<std::pair<std::string_view, std::string_view>, 3> names{
      {{kHostTermPrefix, record.text(record.host)},
       {kAppTermPrefix, record.text(record.app)},
       {kPeerTermPrefix, peer_address_of(record)}}};
  joined.clear();
  for (const auto& [prefix, name] : names) {
    joined.add(prefix);
    joined.add(name);
  }
  text_ += joined.padded_view();

  terms_.clear();
  append_tokens(terms_, std::string_view(text_).substr(0, words_size));
  const char* start = text_.data() + words_size;
  for (const auto& [prefix, name] : names)
    start += terms_.emplace_back(start, prefix.size() + name.size()).size();
  return terms_;
}

bool RequiredTerms::are_met(const std::function<bool(const std::string& term)>& has) const {
  return std::ranges::all_of(conditions, [&](const AnyOf& choices) {
    return std::ranges::any_of(
        choices, [&](const AllOf& terms) { return std::ranges::all_of(terms, std::cref(has)); });
  });
}

}  // namespace ratchetlog
