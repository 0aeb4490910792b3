#include "schema/filter/filter.hpp"

#include <random>
#include <set>

#include "schema/filter/fields.hpp"
#include "schema/filter/pattern.hpp"
#include "schema/filter/words.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

using Strings = std::vector<std::string>;

Record record_saying(std::string_view message) {
  return {.raw = message, .message = {0, static_cast<std::uint32_t>(message.size())}};
}

std::string listed_fields(const Record& record) {
  std::string list;
  for_each_field(record, [&](const RecordField& field) {
    list.append(field.name).append("=").append(field.value) += '|';
  });
  return list;
}

std::string fields_in(std::string_view message) { return listed_fields(record_saying(message)); }

Strings groups_found(std::string_view pattern, std::string_view text) {
  Strings found;
  Pattern(pattern).for_each_match(text, [&](Pattern::Groups groups) {
    for (const auto& group : groups) {
      found.push_back(group ? std::to_string(group->data() - text.data()) + ":" + std::string(*group)
                            : "none");
    }
    return true;
  });
  return found;
}

}  // namespace

TEST_CASE("a pattern crosses letters that are not ASCII, and stray bytes", "[filter]") {
  for (const char* pattern :
       {R"(for \S+ from)", R"(for \D+ from)", R"(for \w+ from)", "for .{4} from", "JOSÉ"}) {
    for (const char* text : {"for josé from", "for jos\xe9 from"}) {
      CAPTURE(pattern, text);
      CHECK(Pattern(pattern, Pattern::Case::kIgnored).search(text) == Pattern::Result::kMatch);
    }
  }
  CHECK(Pattern("^$").search({}) == Pattern::Result::kMatch);
  CHECK(Pattern("JOSÉ").search("josé") == Pattern::Result::kNoMatch);
  CHECK_THROWS_WITH(Pattern("a("), "missing closing parenthesis, at character 2 of 'a('");
}

TEST_CASE("groups point into the bytes that were searched", "[filter]") {
  CHECK(groups_found("k=(\\S+)(x)?", "\xff\xfe k=\xe9z k=é") ==
        Strings{"3:k=\xe9z", "5:\xe9z", "none", "8:k=é", "10:é", "none"});
  CHECK(groups_found("a*", "aaé") == Strings{"0:aa", "2:", "4:"});
  CHECK(Pattern("(a)(?<user>b)").group_named("user") == 2);
}

TEST_CASE("pairs are read as common programs write them", "[filter]") {
  CHECK(fields_in("failure; logname= uid=0 rhost=192.0.2.7  user=root") ==
        "logname=|uid=0|rhost=192.0.2.7|user=root|");
  CHECK(fields_in("opened for user root(uid=0) by (uid=1000)") == "uid=0|uid=1000|");
  CHECK(fields_in("bob : TTY=pts/0 ; USER=root ; COMMAND=/bin/cat /etc/shadow") ==
        "TTY=pts/0|USER=root|COMMAND=/bin/cat /etc/shadow|");
  CHECK(fields_in("4F: to=<a@b.example>, relay=mx[192.0.2.1]:25, a=1,b=2,3") ==
        "to=a@b.example|relay=mx[192.0.2.1]:25|a=1|b=2,3|");
  CHECK(fields_in(R"(msg="say \"hi\" x=1" dir='C:\temp')") == R"(msg=say "hi" x=1|dir=C:\temp|)");
  CHECK(fields_in("CEF:0|V|P|1|2|N|3|act=was blocked src=192.0.2.1") == "act=was blocked|src=192.0.2.1|");
}

TEST_CASE("auditd's hex is decoded where it is text", "[filter]") {
  CHECK(fields_in(R"(type=EXECVE msg=audit(1.2:3): argc=2 a0="sh" a1=6120622F)") ==
        "type=EXECVE|msg=audit(1.2:3):|argc=2|a0=sh|a1=a b/|");
  CHECK(fields_in("audit(1.2:3): a0=4142 pid=4142 proctitle=6C73002D6C\x1dUID=\"bob\"") ==
        "a0=4142|pid=4142|proctitle=ls -l|UID=bob|");
  CHECK(fields_in(R"(audit(1.2:3): msg='cmd=6964202D75 acct="bob" res=success')") ==
        "cmd=id -u|acct=bob|res=success|");
}

TEST_CASE("JSON, structured data and journal entries give their fields", "[filter]") {
  CHECK(fields_in(R"(@cee: {"u":{"name":"jos\u00e9","ids":[1,2]},"n":null,"msg":"a=b"} c=d)") ==
        "u.name=josé|u.ids=1|u.ids=2|msg=a=b|a=b|c=d|");
  CHECK(fields_in(R"({"a":"\ud83d\udd12","b":"cut sh)") == "a=\xf0\x9f\x94\x92|b=cut sh|");
  CHECK(fields_in(R"({"log":"a=b {\"u\":\"v\"}"})") == R"(log=a=b {"u":"v"}|a=b|u=v|)");
  CHECK(listed_fields({.sd = R"({"origin":{"ip":["a","b"]},"x":{}})"}) == "origin.ip=a|origin.ip=b|");
  using namespace std::string_view_literals;
  const Record entry{.transport = Transport::kJournal,
                     .raw = "__CURSOR=s\nMESSAGE=k=v\nNOTE\n\3\0\0\0\0\0\0\0a\nb\n_UID=0\n\n"sv,
                     .message = {19, 3}};
  CHECK(listed_fields(entry) == "NOTE=a\nb|_UID=0|k=v|");
  CHECK(listed_fields({.transport = Transport::kTcp, .raw = "_UID=0\nMESSAGE=m\n\n", .message = {15, 1}}) ==
        "_UID=0|");
  CHECK(
      listed_fields({.raw = R"({"t":1,"a":{"u":"v"}} m)", .message = {22, 1}, .sd = R"({"a":{"u":"v"}})"}) ==
      "t=1|a.u=v|");
  CHECK(field_value(record_saying(R"({"a":{"id":1},"id":2})"), "id") == "2");
}

TEST_CASE("a word is found whole, in any letter case", "[filter]") {
  const auto check = [](std::string_view word, const Strings& with, const Strings& without) {
    for (const Strings* texts : {&with, &without}) {
      for (const std::string& text : *texts) {
        CAPTURE(word, text);
        CHECK(Word(word).is_in(text) == (texts == &with));
      }
    }
  };
  check("root", {"ROOT", "chroot root.", "/root/.ssh", "‘root’", "用户root登录"},
        {"chroot", "root_1", "rooté", ""});
  check("José", {"JOSÉ", "for jos\xe9 from"}, {"jose", "josée"});
  check("10.0.0.1",
        {"10.0.0.1:22", "from 10.0.0.1.", "::ffff:10.0.0.1", "10.0.0.1.443", "10.0.0.1.example.net"},
        {"10.0.0.10", "110.0.0.1", "1.10.0.0.1"});
  check("10.0.0", {"v 10.0.0"}, {"10.0.0.1"});
  check("/etc/passwd", {"cat /etc/passwd.", "name=\"/etc/passwd\""}, {"/old/etc/passwd", "/etc/passwd.bak"});
  check("bob@a.example", {"<Bob@a.example>"}, {"jim.bob@a.example", "bob@a.example.net"});
  check("2001:db8::1", {"[2001:DB8::1]:22", "2001:db8::1: closed", "2001:db8::1:51234", "2001:db8::1.443"},
        {"2001:db8::1:5", "2001:db8::12"});
  check("1:2:3:4:5:6:7:8", {"1:2:3:4:5:6:7:8:22"}, {"1:2:3:4:5:6:7:89"});
  check("error in", {"\033[1;31mERROR\033[0m in", "error in\033["}, {"\033[31mterror in"});
  check("failed password", {"Failed password for"}, {"failed passwords"});
}

TEST_CASE("tokens are the same wherever they lie in a long text", "[filter]") {
  const Strings tokens{"a_1", "198.51.100.7",       "9",  "1.5", "josé", "用", "x1",
                       "2",   std::string(70, 'z'), "end"};
  const std::string text = "a_1 198.51.100.7.9;1.5.josé用x1.2`{" + tokens[8] + "/:end";
  for (std::size_t shift = 0; shift < 130; ++shift) {
    CAPTURE(shift);
    REQUIRE(tokens_of(std::string(shift, '-') + text) == tokens);
    REQUIRE(tokens_of(std::string(shift, '-') + "one two") == Strings{"one", "two"});
  }
}

TEST_CASE("a word is found anywhere in a long record, however it is written", "[filter]") {
  const Word word("Kernel");
  for (std::size_t before = 0; before < 40; ++before) {
    for (const std::size_t after : {0U, 1U, 20U}) {
      const auto is_found = [&](const std::string& text) {
        return word.is_in(record_saying(std::string(before, ' ') + text + std::string(after, ' ')));
      };
      CAPTURE(before, after);
      for (const char* text : {"kERNEL", "\u212aernel", "ker\033[1mnel", R"({"k":"ker\u006eel"})",
                               "f(x) audit(1): comm=6B65726E656C"})
        REQUIRE(is_found(text));
      REQUIRE_FALSE(is_found("kennel kernels"));
    }
  }
  CHECK(word.is_in(
      Record{.raw = "nothing of the kind is in this text", .sd = R"({"origin":{"part":"the kernel"}})"}));
}

TEST_CASE("a wildcard stands for a character of any size", "[filter]") {
  CHECK(fits_wildcards("jos?", "josé"));
  CHECK(fits_wildcards("jos?", "jos\xe9"));
  CHECK(fits_wildcards("jos[éè]", "josé"));
  CHECK_FALSE(fits_wildcards("jos?", "josée"));
}

TEST_CASE("each option of a filter narrows it", "[filter]") {
  const Record record{.peer = "[2001:db8::7]:514 name=web1.example",
                      .raw = "web1 sshd-session user=bob port=22",
                      .host = {0, 4},
                      .app = {5, 12},
                      .message = {18, 16}};
  const auto keeps = [&](FilterOptions options) { return Filter(std::move(options)).matches(record); };
  CHECK(keeps(
      {.hosts = {"db", "web?"}, .apps = {"sshd*"}, .words = {"BOB", "22"}, .any_words = {"x", "web1"}}));
  CHECK(keeps({.fields = {"user=al", "user=bob", "port=2*", "uid!=0"}, .excludes = {"Bob"}}));
  for (const char* peer : {"2001:DB8:0::7", "2001:db8::/32", "[2001:db8::7]:514", "web1.*"})
    CHECK(keeps({.peers = {peer}}));
  CHECK_FALSE(keeps({.apps = {"sshd"}}));
  CHECK_FALSE(keeps({.priority = "debug"}));
  CHECK_FALSE(keeps({.words = {"bob", "al"}}));
  CHECK_FALSE(keeps({.fields = {"user=bob", "port=23"}}));
  CHECK_FALSE(keeps({.fields = {"user!=bob"}}));
  CHECK_FALSE(keeps({.peers = {"10.0.0.0/8", "2001:db8::8"}}));
  CHECK_FALSE(keeps({.excludes = {"x", "bob"}}));
  CHECK_FALSE(keeps({.excluded_apps = {"ssh*"}}));
  CHECK_THROWS_WITH(keeps({.peers = {"10.0.0.300"}}), mentions("--peer: "));
  CHECK_THROWS_WITH(keeps({.fields = {"user"}}), mentions("NAME=VALUE"));
}

TEST_CASE("a record that matches has the terms that the filter requires", "[filter]") {
  const Strings pieces{
      "1", "20", ".", ".",  "1.2",     "a",          "B",  "é",   "\xe9",    "\xc3",    "İ",           "用",
      " ", " ",  "=", "k=", "\"",      "'",          "\\", "\\n", "\\u0041", "{\"k\":", "{\"msg\":\"", "}",
      ",", "/",  ":", "-",  " audit(", " name=4120", "<",  ">",   " ; ",     "::1",     "\033[1m"};
  std::mt19937 random(7);
  TermReader reader;
  int matched = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string message;
    for (auto count = 1 + random() % 12; count > 0; --count) message += pieces[random() % pieces.size()];
    const Record record = record_saying(message);
    const auto listed = reader.terms_of(record);
    const std::set<std::string> terms(listed.begin(), listed.end());
    std::vector<FilterOptions> searches(4);
    for (FilterOptions& search : searches)
      search.words = {message.substr(random() % message.size(), 1 + random() % 8)};
    for_each_field(record, [&](const RecordField& field) {
      if (field.name == "k" || field.name == "name")
        searches.push_back({.fields = {std::string(field.name) + "=" + std::string(field.value)}});
    });
    for (const FilterOptions& options : searches) {
      const Filter filter(options);
      if (!filter.would_match(record)) continue;
      ++matched;
      CAPTURE(message, options.words, options.fields);
      REQUIRE(filter.required_terms().are_met([&](const std::string& term) { return terms.contains(term); }));
    }
  }
  CHECK(matched > 3000);
  CHECK_FALSE(Filter({.words = {"a"}}).required_terms().are_met([](const std::string&) { return false; }));
}

}  // namespace ratchetlog::test
