#include <nlohmann/json.hpp>
#include <ratchetlog/sign/sha256.hpp>

#include <bit>

#include "schema/base/codecs.hpp"
#include "schema/log/merkle/proof.hpp"
#include "schema/log/merkle/tree.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

// The recursive definition, which shares no code with Range.
Digest root_by_definition(std::span<const Digest> leaves) {
  if (leaves.size() == 1) return leaves[0];
  const std::size_t split = std::bit_floor(leaves.size() - 1);
  const std::array<std::uint8_t, 1> prefix{1};
  return sign::Sha256()
      .update(prefix)
      .update(root_by_definition(leaves.first(split)))
      .update(root_by_definition(leaves.subspan(split)))
      .finish();
}

Buffer bytes_in(const nlohmann::json& base64) { return from_base64(base64.get<std::string>()).value(); }

// The checks take 32-byte hashes only, so reading one of another length is where a proof is refused.
Digest hash_in(const nlohmann::json& base64) { return to_digest(bytes_in(base64)).value(); }

// Equal sizes are settled by comparing roots, which the cases name with a few letters.
Digest root_in(const nlohmann::json& each, const char* name) {
  if (each.at("size1") != each.at("size2")) return hash_in(each.at(name));
  return sign::Sha256().update(bytes_in(each.at(name))).finish();
}

bool passes(const nlohmann::json& each) {
  try {
    std::vector<Digest> proof;
    for (const auto& hash : each.at("proof")) proof.push_back(hash_in(hash));
    return merkle::proves_consistency({each.at("size1"), root_in(each, "root1")},
                                      {each.at("size2"), root_in(each, "root2")}, proof);
  } catch (const std::bad_optional_access&) {
    return false;
  }
}

}  // namespace

TEST_CASE("the tree's root is RFC 6962's, however its leaves are split into batches") {
  CHECK(to_hex(merkle::Range().root()) == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  std::vector<Digest> leaves;
  for (std::uint8_t size = 1; size <= 40; ++size) {
    leaves.push_back({size});
    const Digest expected = root_by_definition(leaves);
    for (std::size_t split = 0; split <= size; ++split) {
      const auto first = merkle::Range::of_leaves(0, std::span(leaves).first(split));
      auto tree = merkle::Range::frontier(split, first.nodes());
      REQUIRE(tree);
      tree->append(merkle::Range::of_leaves(split, std::span(leaves).subspan(split)));
      REQUIRE(tree->root() == expected);
    }
  }
}

TEST_CASE("a frontier needs one node for each set bit of its size") {
  CHECK(merkle::Range::frontier(5, Buffer(64)));
  CHECK_FALSE(merkle::Range::frontier(5, Buffer(32)));
  CHECK_FALSE(merkle::Range::frontier(5, Buffer(65)));
}

TEST_CASE("consistency proofs agree with the published RFC 6962 cases") {
  const auto folder = shared_data("data/vectors/rfc6962-merkle/consistency");
  if (!folder) return;
  int cases = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(*folder)) {
    if (file.path().extension() != ".json") continue;
    const auto each = nlohmann::json::parse(file_content(file.path()));
    INFO(file.path());
    CHECK(passes(each) == !each.at("wantErr").get<bool>());
    ++cases;
  }
  CHECK(cases == 98);
}

}  // namespace ratchetlog::test
