#include "verifier/sql/functions.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>

#include "schema/base/calendar.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/network.hpp"
#include "schema/base/typed_time.hpp"
#include "schema/filter/fields.hpp"
#include "schema/filter/json_members.hpp"
#include "schema/filter/pattern.hpp"
#include "schema/filter/words.hpp"
#include "verifier/options/options.hpp"
#include "verifier/query/counting.hpp"
#include "verifier/sql/values.hpp"

namespace ratchetlog {
namespace {

class SqlCall {
 public:
  SqlCall(sqlite3_context* context, std::span<sqlite3_value*> arguments)
      : context_(context), arguments_(arguments) {}

  sqlite3_context* context() const { return context_; }
  std::size_t size() const { return arguments_.size(); }
  sqlite3_value* value(std::size_t index) const { return arguments_[index]; }
  std::string_view text(std::size_t index) const { return text_in(arguments_[index]); }

  // Calls `use` with what `parse` makes of an argument, which SQLite keeps while the argument stays the same.
  template <typename Parse, typename Use>
  void with_parsed(std::size_t index, const Parse& parse, const Use& use) const {
    using Parsed = decltype(parse(std::string_view()));
    const int place = static_cast<int>(index);
    if (const auto* kept = static_cast<const Parsed*>(sqlite3_get_auxdata(context_, place)))
      return use(*kept);
    auto parsed = std::make_unique<Parsed>(parse(text(index)));
    use(*parsed);
    sqlite3_set_auxdata(context_, place, parsed.release(),
                        [](void* kept) { delete static_cast<Parsed*>(kept); });
  }

 private:
  sqlite3_context* context_;
  std::span<sqlite3_value*> arguments_;
};

// Null in gives null out, and an exception becomes the query's error.
template <void (*kBody)(const SqlCall&)>
void sql_function(sqlite3_context* context, int count, sqlite3_value** values) {
  const std::span arguments(values, static_cast<std::size_t>(count));
  if (std::ranges::count(arguments, SQLITE_NULL, sqlite3_value_type) > 0) return;
  try {
    kBody({context, arguments});
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

Pattern compile_for_sql(std::string_view source) { return Pattern(source); }

void require_answer(Pattern::Result result) {
  if (result == Pattern::Result::kGaveUp)
    throw Error("a pattern is too costly for one of the texts; make it simpler");
}

void regexp(const SqlCall& call) {
  call.with_parsed(0, compile_for_sql, [&](const Pattern& pattern) {
    const Pattern::Result result = pattern.search(call.text(1));
    require_answer(result);
    sqlite3_result_int(call.context(), result == Pattern::Result::kMatch ? 1 : 0);
  });
}

std::size_t group_asked_for(const SqlCall& call, const Pattern& pattern) {
  if (call.size() < 3) return std::min<std::size_t>(pattern.group_count(), 1);
  const auto group = sqlite3_value_type(call.value(2)) == SQLITE_INTEGER
                         ? std::optional(static_cast<std::size_t>(sqlite3_value_int64(call.value(2))))
                         : pattern.group_named(std::string(call.text(2)));
  if (!group || *group > pattern.group_count())
    throw Error("the pattern has no group {}", printable(call.text(2)));
  return *group;
}

void regexp_extract(const SqlCall& call) {
  call.with_parsed(1, compile_for_sql, [&](const Pattern& pattern) {
    const std::size_t group = group_asked_for(call, pattern);
    require_answer(pattern.for_each_match(call.text(0), [&](Pattern::Groups groups) {
      if (groups[group]) return_text(call.context(), *groups[group]);
      return false;
    }));
  });
}

void regexp_replace(const SqlCall& call) {
  call.with_parsed(1, compile_for_sql, [&](const Pattern& pattern) {
    constexpr std::size_t kLongestResult = 64 << 20;
    std::string_view rest = call.text(0);
    if (rest.empty()) rest = "";
    std::string result;
    require_answer(pattern.for_each_match(rest, [&](Pattern::Groups groups) {
      const std::string_view match = groups.front().value_or(rest.substr(0, 0));
      if (match.begin() < rest.begin()) return true;
      result.append(rest.begin(), match.begin()).append(call.text(2));
      if (result.size() > kLongestResult) throw Error("regexp_replace() would make too long a text");
      rest = {match.end(), rest.end()};
      return true;
    }));
    return_text(call.context(), result.append(rest));
  });
}

void word(const SqlCall& call) {
  call.with_parsed(
      1, [](std::string_view text) { return Word(text); },
      [&](const Word& wanted) { sqlite3_result_int(call.context(), wanted.is_in(call.text(0)) ? 1 : 0); });
}

// The members of an object come first. Otherwise a pair that a sender wrote inside one value of `fields`, as
// in a command's arguments, would pass for another field.
void field(const SqlCall& call) {
  const std::string_view text = call.text(0);
  const Record record{.raw = text, .message = {0, static_cast<std::uint32_t>(text.size())}};
  const bool is_object =
      !text.empty() && for_each_json_member(text, [](const RecordField&) {}) == text.size();
  std::optional<std::string> value = is_object ? field_value({.sd = text}, call.text(1)) : std::nullopt;
  if (!value && !(is_object && is_audit_record(record))) value = field_value(record, call.text(1));
  if (value) return_text(call.context(), *value);
}

void in_network(const SqlCall& call) {
  call.with_parsed(1, Network::parse, [&](const Network& network) {
    std::optional<IpAddress> address = parse_address(call.text(0));
    if (!address) address = parse_address(peer_address_of({.peer = call.text(0)}));
    sqlite3_result_int(call.context(), address && network.contains(*address) ? 1 : 0);
  });
}

// "Now" is one instant for the whole query. Only the first assumed zone is told of, as there may be one a
// row.
Micros instant_in(std::string_view text) {
  static const Micros now = Clock().wall();
  static bool has_told_zone = false;
  if (const std::optional<Micros> own = parse_instant(text)) return *own;
  const TypedTime time = parse_typed_time(text, now);
  if (time.assumed_zone.empty() || std::exchange(has_told_zone, true)) return time.instant;
  return read_time("the time", std::string(text), now);
}

void instant(const SqlCall& call) {
  call.with_parsed(0, instant_in, [&](Micros time) { return_text(call.context(), format_instant(time)); });
}

void seconds(const SqlCall& call) {
  sqlite3_result_double(call.context(), static_cast<double>(instant_in(call.text(0))) / kSecond);
}

// Other databases put the length first, and people try both.
void time_bucket(const SqlCall& call) {
  const std::size_t length_place = parse_instant(call.text(0)) || !parse_bucket_length(call.text(0)) ? 1 : 0;
  const auto read_length = [](std::string_view text) {
    const auto length = parse_bucket_length(text);
    if (!length) throw Error("time_bucket() needs a length, such as 'hour' or '10min', and a time");
    return *length;
  };
  call.with_parsed(length_place, read_length, [&](Micros length) {
    return_text(call.context(),
                format_instant(start_of_bucket(instant_in(call.text(1 - length_place)), length)));
  });
}

}  // namespace

void add_sql_functions(sqlite3* database) {
  struct Function {
    const char* name;
    int arguments;
    void (*call)(sqlite3_context*, int, sqlite3_value**);
  };
  constexpr std::array kFunctions{
      Function{"regexp", 2, sql_function<regexp>},
      Function{"regexp_extract", 2, sql_function<regexp_extract>},
      Function{"regexp_extract", 3, sql_function<regexp_extract>},
      Function{"regexp_replace", 3, sql_function<regexp_replace>},
      Function{"word", 2, sql_word},
      Function{"field", 2, sql_function<field>},
      Function{"in_network", 2, sql_function<in_network>},
      Function{"instant", 1, sql_function<instant>},
      Function{"seconds", 1, sql_function<seconds>},
      Function{"time_bucket", 2, sql_function<time_bucket>},
  };
  for (const Function& each : kFunctions) {
    if (sqlite3_create_function(database, each.name, each.arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                nullptr, each.call, nullptr, nullptr) != SQLITE_OK) {
      throw Error("SQLite: {}", sqlite3_errmsg(database));
    }
  }
}

void sql_word(sqlite3_context* context, int count, sqlite3_value** arguments) {
  sql_function<word>(context, count, arguments);
}

}  // namespace ratchetlog
