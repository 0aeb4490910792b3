#include "libsign/factoring/parameters.hpp"

namespace ratchetlog::sign {

Number checked_modulus(Bytes encoded) {
  // Both factors are 3 modulo 4.
  if (encoded.front() < 0x80 || encoded.back() % 4 != 1) throw Error("the public key's modulus is malformed");
  return Number(encoded);
}

FactoringParameters::FactoringParameters(Arguments& arguments, unsigned max_depth)
    : depth(max_depth == 0 ? 0 : arguments.number("D", 1, max_depth)),
      modulus_bits(arguments.number("K", 512, 8192, 3072)),
      challenge_bits(arguments.number("L", 64, 256, 256)) {
  if (modulus_bits % 256 != 0) arguments.refuse("K must be a multiple of 256");
  if (challenge_bits % 8 != 0) arguments.refuse("L must be a multiple of 8");
}

FactoringPublicKey::FactoringPublicKey(const FactoringParameters& parameters, Bytes encoded)
    : encoded_(to_buffer(encoded)),
      n_(checked_modulus(encoded.first(parameters.number_size()))),
      digest_(tagged_hash("key", encoded)),
      challenge_size_(parameters.challenge_size()) {
  for (std::size_t i = 0; i < numbers().size() / n_.size(); ++i) {
    const Number number(item_at(numbers(), i, n_.size()));
    if (number < 2 || number >= n_.value()) throw Error("a number in the public key is out of range");
  }
}

Buffer FactoringPublicKey::challenge(std::uint64_t period, Bytes e, const Number& y, Bytes message) const {
  const Digest digest = tagged_hash("challenge", digest_, period, e, y.buffer(n_.size()), message);
  return to_buffer(Bytes(digest).first(challenge_size_));
}

}  // namespace ratchetlog::sign
