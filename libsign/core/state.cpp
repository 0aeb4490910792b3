#include "libsign/core/state.hpp"

#include <bit>

#include "ratchetlog/sign/error.hpp"

namespace ratchetlog::sign {

void StateWriter::put(Bytes bytes) {
  if (used_ + bytes.size() > space_.size()) {
    Secret larger(std::bit_ceil(used_ + bytes.size()));
    std::ranges::copy(expose(), larger.expose_for_writing().begin());
    space_ = std::move(larger);
  }
  std::ranges::copy(bytes, space_.expose_for_writing().subspan(used_).begin());
  used_ += bytes.size();
}

Bytes StateReader::take(std::size_t size) {
  expect_sound_state(size <= rest_.size());
  const Bytes taken = rest_.first(size);
  rest_ = rest_.subspan(size);
  return taken;
}

std::uint64_t StateReader::number() { return from_big_endian(take(8)); }

void StateReader::expect_end() const { expect_sound_state(rest_.empty()); }

void expect_sound_state(bool sound) {
  if (!sound) throw Error("the secret key is damaged");
}

}  // namespace ratchetlog::sign
