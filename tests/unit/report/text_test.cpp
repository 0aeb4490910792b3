#include "schema/base/codecs.hpp"
#include "tests/unit/test.hpp"
#include "verifier/report/data/excerpt.hpp"
#include "verifier/report/data/inputs.hpp"
#include "verifier/report/invocation.hpp"
#include "verifier/report/page/words.hpp"

namespace ratchetlog::test {

TEST_CASE("markup escapes every kind of string, and nothing twice") {
  const Html inner = markup("<i title=\"{}\">{}</i>", std::string("\"'"), std::string_view("<b>&{}"));
  CHECK(markup("{}{}{}", inner, "\x1b\n\xff\xe2\x80\xae", 7).source() ==
        "<i title=\"&quot;&#39;\">&lt;b&gt;&amp;{}</i>\\x1b\\n\\xff\\u202e7");
}

TEST_CASE("numbers and times are written for people") {
  CHECK(with_commas(999) == "999");
  CHECK(with_commas(-100'000) == "-100,000");
  CHECK(entry_count(1) == "1 entry");
  CHECK(entry_count(10'000'000) == "10,000,000 entries");
  CHECK_THAT(moments({0, kMinute}).source(), mentions(">1970-01-01 00:00:00<") && mentions(">00:01:00 UTC<"));
  CHECK_THAT(moments({0, kDay}).source(), mentions(">1970-01-02 00:00:00 UTC<"));
  CHECK_THAT(moments({0, RowSpan().last}).source(), mentions("an impossible date"));
}

TEST_CASE("a long text is cut between characters") {
  CHECK(first_bytes("a€b", 3) == "a");
  CHECK(first_bytes("a€b", 4) == "a€");
  CHECK(first_bytes("\x80\x80\x80\x80\x80\x80", 5).size() == 2);
}

TEST_CASE("the command is quoted, and its times no longer depend on when it runs") {
  using Kind = GivenOption::Kind;
  const std::vector<GivenOption> options{{"--key", Kind::kFile, "-it's"},
                                         {"--partial", Kind::kFlag},
                                         {"--not-before", Kind::kTime, "-2h"},
                                         {"--accept", Kind::kText, ""}};
  CHECK(repeatable_command({"-a.db", "~ $x", "a\n1'\\"}, options, kDay) ==
        std::vector<std::string>{"ratchetlog report", "./-a.db", "'~ $x'", R"($'a\0121\047\134')",
                                 R"(--key='-it'\''s')", "--partial",
                                 "--not-before 1970-01-01T22:00:00.000000Z", "--accept ''"});
}

TEST_CASE("inputs are hashed, and those that change, come or go are marked") {
  const ScratchFolder scratch;
  const std::string store = scratch / "log.db";
  set_file_content(store, "abc");
  set_file_content(store + "-wal", "old");
  set_file_content(store + "-tail", "old");
  set_file_content(store + "-shm", "no data");
  InputFiles files;
  files.add_store(store);
  set_file_content(store + "-wal", "longer");
  std::filesystem::remove(store + "-tail");
  set_file_content(store + "-journal", "");

  const std::vector<HashedInput> inputs = files.hash();
  REQUIRE(inputs.size() == 4);
  CHECK(to_hex(inputs[0].sha256.value()) ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK_FALSE(inputs[0].changed);
  CHECK(std::ranges::count(inputs, true, &HashedInput::changed) == 3);
  CHECK(inputs[1].size == 6);
  CHECK_FALSE(inputs[2].sha256);
}

}  // namespace ratchetlog::test
