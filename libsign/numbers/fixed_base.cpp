// The exponent's bits are cut into kCombBlocks * kCombTeeth rows of equal length. With B_r for the base
// raised to the worth of row r's lowest bit, entry i of block b is the product of those B_(b * kCombTeeth +
// t) for which i has bit t. So a column of bits takes one squaring, and one multiplication for each block.
#include "libsign/numbers/fixed_base.hpp"

#include <cstring>

namespace ratchetlog::sign {
namespace {

constexpr unsigned kCombTeeth = 6;
constexpr unsigned kCombEntries = 1U << kCombTeeth;
constexpr std::size_t kCombBlocks = 4;
constexpr std::size_t kCombRows = kCombBlocks * kCombTeeth;

using WordPair = std::uint64_t __attribute__((vector_size(16)));

// All ones if the two are equal, and otherwise zeros.
std::uint64_t mask_if_equal(std::uint64_t a, std::uint64_t b) {
  std::uint64_t mask = 0 - (((a ^ b) - 1) >> 63);
  asm("" : "+r"(mask));  // Keeps the compiler from seeing that it could branch.
  return mask;
}

}  // namespace

FixedBase::FixedBase(const Modulus& modulus, const Number& base)
    : modulus_(modulus),
      size_(modulus.size()),
      columns_((8 * size_ + kCombRows - 1) / kCombRows),
      table_(kCombBlocks * kCombEntries * size_) {
  const auto context = scratch();
  BN_MONT_CTX* montgomery = modulus.montgomery();
  Number row;
  must(BN_to_montgomery(row.get(), base.get(), montgomery, context.get()));
  std::vector<Number> entries(kCombEntries);
  must(BN_to_montgomery(entries[0].get(), BN_value_one(), montgomery, context.get()));
  for (std::size_t block = 0; block < kCombBlocks; ++block) {
    for (std::size_t known = 1; known < kCombEntries; known *= 2) {
      for (std::size_t i = 0; i < known; ++i)
        must(BN_mod_mul_montgomery(entries[known + i].get(), entries[i].get(), row.get(), montgomery,
                                   context.get()));
      for (std::size_t i = 0; i < columns_; ++i)
        must(BN_mod_mul_montgomery(row.get(), row.get(), row.get(), montgomery, context.get()));
    }
    for (std::size_t i = 0; i < kCombEntries; ++i)
      must(BN_bn2lebinpad(entries[i].get(), &table_[(block * kCombEntries + i) * size_],
                          static_cast<int>(size_)) >= 0);
  }
}

void FixedBase::select(std::size_t block, unsigned index, std::span<std::uint8_t> room, Number& entry) const {
  std::array<WordPair, kCombEntries> masks;
  for (unsigned i = 0; i < kCombEntries; ++i) {
    const std::uint64_t mask = mask_if_equal(i, index);
    masks[i] = WordPair{mask, mask};
  }
  for (std::size_t offset = 0; offset < size_; offset += 2 * sizeof(WordPair)) {
    WordPair low{};
    WordPair high{};
    const std::uint8_t* from = &table_[block * kCombEntries * size_ + offset];
    for (unsigned i = 0; i < kCombEntries; ++i) {
      WordPair words;
      std::memcpy(&words, from + i * size_, sizeof words);
      low |= words & masks[i];
      std::memcpy(&words, from + i * size_ + sizeof words, sizeof words);
      high |= words & masks[i];
    }
    std::memcpy(&room[offset], &low, sizeof low);
    std::memcpy(&room[offset + sizeof low], &high, sizeof high);
  }
  // OpenSSL skips leading zero bytes, which would tell some entries from others. A 1 on top leaves it none.
  room[size_] = 1;
  must(BN_lebin2bn(room.data(), static_cast<int>(size_ + 1), entry.get()));
  must(BN_clear_bit(entry.get(), static_cast<int>(8 * size_)));
}

Number FixedBase::power(const Number& exponent) const {
  Secret bits((kCombRows * columns_ + 7) / 8);
  must(BN_bn2lebinpad(exponent.get(), bits.expose_for_writing().data(), static_cast<int>(size_)) >= 0);
  const auto context = scratch();
  BN_MONT_CTX* montgomery = modulus_.montgomery();
  Secret room(size_ + 1);
  Number entry;
  Number result;
  must(BN_to_montgomery(result.get(), BN_value_one(), montgomery, context.get()));
  for (std::size_t column = columns_; column-- > 0;) {
    must(BN_mod_mul_montgomery(result.get(), result.get(), result.get(), montgomery, context.get()));
    for (std::size_t block = 0; block < kCombBlocks; ++block) {
      unsigned index = 0;
      for (unsigned tooth = 0; tooth < kCombTeeth; ++tooth) {
        const std::size_t position = (block * kCombTeeth + tooth) * columns_ + column;
        index |= (unsigned{bits.expose()[position / 8]} >> (position % 8) & 1U) << tooth;
      }
      select(block, index, room.expose_for_writing(), entry);
      must(BN_mod_mul_montgomery(result.get(), result.get(), entry.get(), montgomery, context.get()));
    }
  }
  must(BN_from_montgomery(result.get(), result.get(), montgomery, context.get()));
  return result;
}

}  // namespace ratchetlog::sign
