#include "libsign/lanes/engine.hpp"

#include <endian.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cstring>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace ratchetlog::sign {
namespace {

struct EngineList {
  EngineList() {
#if defined(__x86_64__)
    std::array<unsigned, 4> leaf{};  // Clang 14's __builtin_cpu_supports does not know "sha".
    __get_cpuid_count(7, 0, &leaf[0], &leaf[1], &leaf[2], &leaf[3]);
    const bool has_sha = (leaf[1] & bit_SHA) != 0 && __builtin_cpu_supports("sse4.1");
    // Lanes that are left over go to OpenSSL, which has the SHA instructions if the processor does.
    if (__builtin_cpu_supports("avx512f"))
      engines[count++] = {"avx-512", 16, has_sha ? 8U : 4U, step_with_avx512};
    if (has_sha) engines[count++] = {"sha-ni", 2, 2, step_with_sha_ni};
    if (__builtin_cpu_supports("avx2")) engines[count++] = {"avx2", 8, 4, step_with_avx2};
#endif
    engines[count++] = {"portable", 1, 1, step_with_openssl};
  }

  std::array<HashEngine, 4> engines{};
  std::size_t count = 0;
};

}  // namespace

std::span<const HashEngine> hash_engines() {
  static const EngineList list;
  return std::span(list.engines).first(list.count);
}

// On Arm, this is where the processor's own SHA-256 instructions come in.
void step_with_openssl(const Lane* lanes, std::size_t blocks) {
  SHA256_CTX context;
  std::memcpy(context.h, lanes->from, sizeof context.h);
  for (auto& word : context.h) word = be32toh(word);
  if (blocks == 1) {
    SHA256_Transform(&context, lanes->blocks);
  } else {
    context.Nl = context.Nh = context.num = 0;
    SHA256_Update(&context, lanes->blocks, blocks * kHashBlockSize);
  }
  for (auto& word : context.h) word = htobe32(word);
  std::memcpy(lanes->to, context.h, sizeof context.h);
}

void HashEngine::compress(std::span<const Lane> lanes, std::size_t blocks) const {
  for (; lanes.size() >= width; lanes = lanes.subspan(width)) step(lanes.data(), blocks);
  if (lanes.size() < fewest) {
    for (const Lane& lane : lanes) step_with_openssl(&lane, blocks);
    return;
  }
  // The spare lanes repeat the last one's work.
  std::array<Lane, kMostLanes> filled;
  std::fill(std::ranges::copy(lanes, filled.begin()).out, filled.end(), lanes.back());
  step(filled.data(), blocks);
}

void pad_for_hashing(std::uint8_t* end, std::size_t size, std::uint64_t whole_size) {
  const std::uint64_t bits = htobe64(8 * whole_size);
  const std::size_t length_at = padded_size(size) - sizeof bits;
  end[size] = 0x80;
  std::memset(end + size + 1, 0, length_at - size - 1);
  std::memcpy(end + length_at, &bits, sizeof bits);
}

}  // namespace ratchetlog::sign
