#include "daemon/input/journal/checksum.hpp"

#include <endian.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

namespace ratchetlog::input {
namespace {

using JenkinsState = std::array<std::uint32_t, 3>;

// Takes twelve bytes, padded with zeros.
void absorb_block(JenkinsState& state, std::string_view& bytes) {
  JenkinsState words{};
  const std::size_t size = std::min(bytes.size(), sizeof words);
  std::memcpy(words.data(), bytes.data(), size);
  bytes.remove_prefix(size);
  for (std::size_t i = 0; i < state.size(); ++i) state[i] += le32toh(words[i]);
}

}  // namespace

std::uint64_t jenkins_hash(std::string_view bytes) {
  JenkinsState state{};
  state.fill(0xdeadbeef + static_cast<std::uint32_t>(bytes.size()));
  auto& [a, b, c] = state;
  const auto mix = [](std::uint32_t& x, std::uint32_t& y, std::uint32_t z, int shift) {
    x = (x - y) ^ std::rotl(y, shift);
    y += z;
  };
  const auto finish = [](std::uint32_t& x, std::uint32_t y, int shift) { x = (x ^ y) - std::rotl(y, shift); };

  while (bytes.size() > sizeof state) {
    absorb_block(state, bytes);
    mix(a, c, b, 4), mix(b, a, c, 6), mix(c, b, a, 8);
    mix(a, c, b, 16), mix(b, a, c, 19), mix(c, b, a, 4);
  }
  if (!bytes.empty()) {
    absorb_block(state, bytes);
    finish(c, b, 14), finish(a, c, 11), finish(b, a, 25), finish(c, b, 16);
    finish(a, c, 4), finish(b, a, 14), finish(c, b, 24);
  }
  return std::uint64_t{c} << 32 | b;
}

// A field that was logged twice is stored once, but cancels out of the checksum. So any subset of the fields
// may give the checksum, and Gaussian elimination finds whether one does.
bool matches_checksum(std::span<const std::uint64_t> field_hashes, std::uint64_t checksum) {
  for (const std::uint64_t hash : field_hashes) checksum ^= hash;
  if (checksum == 0) return true;

  std::vector<std::uint64_t> basis;
  const auto reduced = [&](std::uint64_t value) {
    for (const std::uint64_t each : basis) value = std::min(value, value ^ each);
    return value;
  };
  for (const std::uint64_t hash : field_hashes) {
    if (const std::uint64_t rest = reduced(hash); rest != 0) basis.push_back(rest);
  }
  return reduced(checksum) == 0;
}

}  // namespace ratchetlog::input
