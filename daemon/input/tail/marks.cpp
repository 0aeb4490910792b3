#include "daemon/input/tail/marks.hpp"

#include <sodium.h>

#include "schema/base/bytes.hpp"
#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/whole_file.hpp"

namespace ratchetlog::input {
namespace {

std::uint64_t sip_hash(std::string_view bytes,
                       const std::array<std::uint8_t, crypto_shorthash_KEYBYTES>& key) {
  std::array<std::uint8_t, crypto_shorthash_BYTES> hash{};
  crypto_shorthash(hash.data(), bytes_of(bytes).data(), bytes.size(), key.data());
  return ByteReader(hash).integer<std::uint64_t>();
}

}  // namespace

ContentMarks::ContentMarks(const std::filesystem::path& log_folder, const std::string& url, Micros now)
    : listener_(static_cast<std::uint32_t>(sip_hash(url, {}))), made_at_(now) {
  const std::filesystem::path file = log_folder / fmt::format("file-marks-{:08x}", listener_);
  const std::string saved = std::filesystem::exists(file) ? read_small_file(file, 4096) : "";
  if (saved.size() == key_.size() + sizeof made_at_) {
    std::ranges::copy(bytes_of(saved).first(key_.size()), key_.begin());
    made_at_ = ByteReader(bytes_of(saved).subspan(key_.size())).integer<Micros>();
    return;
  }
  is_new_ = true;
  randombytes_buf(key_.data(), key_.size());
  write_whole_file(file, text_of(ByteWriter().bytes(key_).integer(made_at_).take()), 0600,
                   IfPresent::kReplace);
}

std::uint64_t ContentMarks::of(std::string_view bytes) const { return sip_hash(bytes, key_); }

}  // namespace ratchetlog::input
