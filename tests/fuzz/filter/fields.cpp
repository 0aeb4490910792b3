#include "schema/filter/fields.hpp"

#include <cstdlib>
#include <set>

#include "schema/base/error.hpp"
#include "schema/base/typed_time.hpp"
#include "schema/filter/pattern.hpp"
#include "schema/filter/terms.hpp"
#include "schema/filter/words.hpp"

using namespace ratchetlog;

namespace {

// An index that has a record's terms must be able to find each of its fields.
void check_fields(const Record& record) {
  TermReader reader;
  const auto listed = reader.terms_of(record);
  const std::set<std::string_view> terms(listed.begin(), listed.end());
  for_each_field(record, [&](const RecordField& field) {
    for (const std::string& token : tokens_of(field.value)) {
      if (!terms.contains(token)) std::abort();
    }
  });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  check_fields({.raw = text, .message = {0, static_cast<std::uint32_t>(size)}});
  check_fields({.transport = Transport::kJournal, .raw = text, .sd = text});

  // Between them, these matches hold every byte.
  static const Pattern pattern(R"(\S+|\s)");
  std::string joined;
  pattern.for_each_match(text, [&](Pattern::Groups groups) {
    joined += groups.front().value_or("");
    return true;
  });
  if (joined != text) std::abort();

  try {
    parse_typed_time(text.substr(0, 64), 20'000 * kDay);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
