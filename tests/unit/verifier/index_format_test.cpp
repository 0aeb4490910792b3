#include <random>

#include "schema/filter/pattern.hpp"
#include "schema/filter/words.hpp"
#include "tests/rig/test_log.hpp"
#include "tests/unit/test.hpp"
#include "verifier/index/part_builder.hpp"
#include "verifier/index/pattern_words.hpp"

namespace ratchetlog::indexing {
namespace {

using test::full_record;

// For each term, the records that have it in each block, by the block's first seal.
using PartContents = std::map<std::string, std::map<std::int64_t, std::uint32_t>>;

PartContents contents_of(const Buffer& file) {
  const Part part(SegmentBytes::in_memory(file), "part");
  PartContents contents;
  part.for_each_term(TermRange::all(), [&](std::string_view term, std::span<const Posting> postings) {
    for (const Posting each : postings)
      contents[std::string(term)][part.header().blocks.at(each.block).seals.first] = each.records;
  });
  return contents;
}

void add_block(PartBuilder& builder, std::int64_t seal, const std::vector<std::string>& messages) {
  Arena arena;
  for (const std::string& message : messages) builder.add(full_record(message, 5 * kSecond, arena));
  builder.close_block({.seals = RowSpan::only(seal), .end_seq = std::ssize(messages)});
}

std::string pieces_text(std::string_view pattern) {
  std::string text;
  for (const std::vector<WordPiece>& pieces : pieces_needed_by(pattern)) {
    text += '|';
    for (const WordPiece& piece : pieces) text += piece.is_whole ? "<" + piece.text + ">" : piece.text + ",";
  }
  return text.substr(1);
}

}  // namespace

// Indexes on users' disks hold these, so a change needs a new kTermsVersion.
TEST_CASE("an index keeps the terms that its specification gives") {
  PartBuilder builder;
  add_block(builder, 7, {"Root ROOT from 198.51.100.9", "root 0x00112233aabb " + std::string(65, 'z')});
  std::string listed;
  for (const auto& [term, blocks] : contents_of(builder.write({}, BlockSet().set()))) {
    for (const char c : term)
      listed += c > ' ' && c <= '~' ? std::string{c} : fmt::format("%{:02x}", c & 0xff);
    listed += fmt::format("={} ", blocks.at(7));
  }
  CHECK(
      listed ==
      "#198.51.100.9=1 #311=2 a:sshd=2 c=2 e:%80%00%00%00%00%00%00%05=2 from=1 h:web1=2 id7=2 p:192.0.2.7=2 "
      "r:%80%00%00%00%00%00%00%05=2 root=2 s:&=2 sshd=2 t:%01=2 web1=2 x:=1 x:%c9A8q=1 y:=1 y:%c3%a6J%0d=1 ");
}

TEST_CASE("a part gives back what was put in, across pages and after a merge") {
  PartBuilder builder;
  for (int block = 0; block < 3; ++block) {
    std::vector<std::string> messages(3);
    for (int word = 0; word < 6000; ++word) messages[0] += fmt::format("w{} ", word * (block + 1) * 7919);
    messages[1] = messages[2] = fmt::format("only{}", block);
    add_block(builder, block, messages);
  }
  Arena arena;
  builder.add(full_record("abandoned", 0, arena));
  builder.abandon_block();
  const Buffer file = builder.write({}, BlockSet().set());
  const Part part(SegmentBytes::in_memory(file), "part");
  REQUIRE(part.header().pages.size() > 2);
  CHECK(part.header().blocks == builder.blocks());

  const PartContents all = contents_of(file);
  CHECK(all.at("w47514") == PartContents::mapped_type{{0, 1}, {1, 1}, {2, 1}});
  CHECK(all.at("only1") == PartContents::mapped_type{{1, 2}});
  CHECK_FALSE(all.contains("abandoned"));
  for (const PageEntry& page : part.header().pages) {
    int found = 0;
    part.for_each_term(TermRange::only(page.first_term), [&](std::string_view, auto) { ++found; });
    CHECK(found == 1);
  }

  PartBuilder merged;
  merged.add_blocks_of(part, BlockSet(0b100));
  merged.add_blocks_of(part, BlockSet(0b001));
  const PartContents rest = contents_of(merged.write({}, BlockSet().set()));
  CHECK(rest == contents_of(builder.write({}, BlockSet(0b101))));
  CHECK_FALSE(rest.contains("only1"));
}

TEST_CASE("words of every size stay apart, and those that share a hash share a posting") {
  std::map<std::string, std::string> word_by_hash;
  std::vector<std::string> messages;
  for (std::uint64_t number = 0; messages.empty(); ++number) {
    const std::string word = fmt::format("{:012x}", number);
    const auto [earlier, is_new] = word_by_hash.emplace(stored_form_of(word), word);
    if (!is_new) messages = {earlier->second, word};
  }
  for (std::size_t size = 1; size <= 64; ++size)
    messages.push_back(fmt::format("{0}y {0}z {0}z", std::string(size - 1, 'z')));
  PartBuilder builder;
  add_block(builder, 0, messages);
  const PartContents all = contents_of(builder.write({}, BlockSet().set()));
  CHECK(all.at(stored_form_of(messages[0])) == PartContents::mapped_type{{0, 2}});
  for (std::size_t size = 1; size <= 64; ++size) {
    for (const char last : {'y', 'z'}) CHECK(all.at(std::string(size - 1, 'z') + last).at(0) == 1);
  }
}

TEST_CASE("no bit of a part can change unnoticed, and no byte can be cut off") {
  PartBuilder builder;
  add_block(builder, 0, {"one two"});
  add_block(builder, 1, {"two three"});
  const Buffer file = builder.write({}, BlockSet().set());
  const auto is_refused = [](Buffer changed) {
    try {
      Part(SegmentBytes::in_memory(std::move(changed)), "part").check_pages();
      return false;
    } catch (const Error&) {
      return true;
    }
  };
  REQUIRE_FALSE(is_refused(file));
  for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
    Buffer changed = file;
    changed[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
    if (!is_refused(changed)) FAIL("bit " << bit);
    if (bit < file.size() && !is_refused(to_buffer(Bytes(file).first(bit)))) FAIL("length " << bit);
  }
}

TEST_CASE("the plain parts of a pattern give pieces of words") {
  CHECK(pieces_text("Failed password for (\\S+) from") == "failed,<password><for>from,");
  CHECK(pieces_text("colou?r|gr[ae]y") == "colo,r,|gr,y,");
  CHECK(pieces_text(" 10\\.0 ") == "10,0,");
  CHECK(pieces_text("a *word +b") == "a,word,b,");
  CHECK(pieces_text("(?i)panic(?:ked|s)?") == "panic,");
  for (const char* pattern : {"(?x)a b", "\\Qa\\E", "\\x41bc", "abc(*ACCEPT)def", "abc[[:alpha:]]", "a{b"})
    CHECK(pieces_text(pattern).empty());
}

TEST_CASE("whatever a pattern matches has the pieces that it is said to need") {
  const std::array<const char*, 32> syntax{"ab",  "a",   "B",    "k",     "1",    "2",    " ",   " ",
                                           "-",   "\\.", ".",    "_",     "?",    "*",    "+",   "{0}",
                                           "|",   "(",   ")",    "(a|b)", "[]a]", "[^ ]", "\\b", "\\S",
                                           "\\ ", "^",   "(?i)", "é",     "(?=",  "{1,}", "\\|", "[|)]"};
  const std::array<const char*, 14> letters{"ab", "a", "b", "B", "k", "\u212a", "1",
                                            "2",  " ", " ", "-", ".", "é",      "\xe9"};
  std::mt19937_64 random(1);
  const auto string_from = [&](const auto& items) {
    std::string text;
    for (auto left = 1 + random() % 6; left > 0; --left) text += items.at(random() % items.size());
    return text;
  };
  int matches = 0;
  for (int attempt = 0; attempt < 3000; ++attempt) {
    const std::string source = string_from(syntax);
    std::optional<Pattern> pattern;
    try {
      pattern.emplace(source, Pattern::smart_case(source));
    } catch (const Error&) {
      continue;
    }
    const auto alternatives = pieces_needed_by(source);
    for (int line = 0; line < 40; ++line) {
      const std::string text = string_from(letters);
      if (pattern->search(text) != Pattern::Result::kMatch) continue;
      ++matches;
      const std::vector<std::string> tokens = tokens_of(text);
      const auto is_there = [&](const WordPiece& piece) {
        return std::ranges::any_of(tokens, [&](const std::string& token) {
          return piece.is_whole ? token == piece.text : token.find(piece.text) != std::string::npos;
        });
      };
      if (std::ranges::none_of(alternatives,
                               [&](const auto& pieces) { return std::ranges::all_of(pieces, is_there); }))
        FAIL("'" << source << "' matches '" << text << "'");
    }
  }
  CHECK(matches > 3000);
}

}  // namespace ratchetlog::indexing
