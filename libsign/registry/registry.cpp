#include "ratchetlog/sign/registry.hpp"

#include <algorithm>
#include <charconv>

#include "libsign/registry/rows.hpp"
#include "ratchetlog/sign/error.hpp"
#include "ratchetlog/sign/later_schemes.hpp"

namespace ratchetlog::sign {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-";

bool is_scheme_name(std::string_view word) {
  return !word.empty() && word.size() <= 32 && word[0] >= 'a' && word[0] <= 'z' &&
         word.find_first_not_of(kNameCharacters) == std::string_view::npos;
}

const Row* find_row(std::string_view name) {
  const std::size_t stem = name.find_last_not_of(kDigits) + 1;
  const std::string family = std::string(name.substr(0, stem)) + "N";
  for (const Row& row : built_in_rows()) {
    const std::string_view row_name = row.usage.substr(0, row.usage.find('('));
    if (row_name == name || row_name == family) return &row;
  }
  return nullptr;
}

SchemePtr find_added(const std::vector<SchemePtr>& added, std::string_view name) {
  const auto found = std::ranges::find(added, name, &Scheme::spec);
  return found == added.end() ? nullptr : *found;
}

// scheme = name [ "(" argument { "," argument } ")" ];  argument = scheme | number
//
// Errors quote nothing but names, whose characters are harmless in a terminal.
class SpecParser {
 public:
  SpecParser(std::string_view text, const std::vector<SchemePtr>& added) : text_(text), added_(added) {}

  SchemePtr whole() {
    SchemePtr parsed = scheme(word(), 1);
    skip_spaces();
    if (position_ < text_.size()) expected("the end");
    return parsed;
  }

 private:
  SchemePtr scheme(std::string_view name, unsigned depth) {
    if (!is_scheme_name(name)) {
      position_ -= name.size();
      expected("a scheme's name");
    }
    if (depth > kMaxSpecDepth) throw Error("the scheme nests deeper than " + std::to_string(kMaxSpecDepth));
    SchemePtr added = find_added(added_, name);
    const Row* row = added ? nullptr : find_row(name);
    if (row == nullptr && !added) {
      throw Error("unknown scheme '" + std::string(name) +
                  "': it is not built in, and no loaded plugin provides it");
    }
    Arguments arguments(name, row != nullptr ? row->usage : name, argument_list(depth));
    if (row != nullptr) return row->make(arguments);
    arguments.spec();
    return added;
  }

  std::vector<Arguments::Value> argument_list(unsigned depth) {
    std::vector<Arguments::Value> values;
    if (!skip('(')) return values;
    do {
      const std::string_view next = word();
      if (!next.empty() && next.find_first_not_of(kDigits) == std::string_view::npos) {
        std::uint64_t number = kUnlimited;  // Stays so on overflow, and no scheme takes it.
        std::from_chars(next.data(), next.data() + next.size(), number);
        values.emplace_back(number);
      } else {
        values.emplace_back(scheme(next, depth + 1));
      }
    } while (skip(','));
    if (!skip(')')) expected("',' or ')'");
    return values;
  }

  std::string_view word() {
    skip_spaces();
    const std::size_t start = position_;
    position_ = std::min(text_.find_first_not_of(kNameCharacters, start), text_.size());
    return text_.substr(start, position_ - start);
  }

  bool skip(char punctuation) {
    skip_spaces();
    if (position_ == text_.size() || text_[position_] != punctuation) return false;
    ++position_;
    return true;
  }

  void skip_spaces() { position_ = std::min(text_.find_first_not_of(' ', position_), text_.size()); }

  [[noreturn]] void expected(const std::string& what) const {
    throw Error("malformed scheme: expected " + what + " at character " + std::to_string(position_ + 1));
  }

  std::string_view text_;
  const std::vector<SchemePtr>& added_;
  std::size_t position_ = 0;
};

}  // namespace

void Registry::add(SchemePtr scheme) {
  const std::string name = scheme->spec();
  if (!is_scheme_name(name)) {
    throw Error("a scheme's name must be a lower-case letter, then up to 31 more, digits or hyphens");
  }
  const Row* row = find_row(name);
  if ((row != nullptr && !row->is_later) || find_added(added_, name)) {
    throw Error("there is already a scheme named '" + name + "'");
  }
  added_.push_back(std::move(scheme));
}

SchemePtr Registry::parse(std::string_view spec) const {
  if (spec.size() > kMaxSpecLength) {
    throw Error("the scheme is longer than " + std::to_string(kMaxSpecLength) + " characters");
  }
  return SpecParser(spec, added_).whole();
}

std::vector<Registry::Entry> Registry::entries() const {
  std::vector<Entry> entries;
  for (const Row& row : built_in_rows()) {
    try {
      parse(row.example);
    } catch (const Error&) {
      continue;  // OpenSSL lacks its algorithm, or a plugin has its name.
    }
    entries.push_back({std::string(row.usage), std::string(row.summary), std::string(row.example)});
  }
  for (const SchemePtr& scheme : added_) {
    const std::string name = scheme->spec();
    entries.push_back({name, "from a plugin", scheme->periods() < 256 ? "mmm(" + name + ")" : name});
  }
  return entries;
}

std::set<std::string> later_schemes_in(std::string_view spec) {
  std::set<std::string> names;
  for (std::size_t start = 0; start < spec.size();) {
    const std::size_t end = std::min(spec.find_first_not_of(kNameCharacters, start), spec.size());
    const std::string_view word = spec.substr(start, end - start);
    const Row* row = find_row(word);
    if (row != nullptr && row->is_later) names.emplace(word);
    start = end + 1;
  }
  return names;
}

}  // namespace ratchetlog::sign
