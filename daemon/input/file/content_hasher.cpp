#include "daemon/input/file/content_hasher.hpp"

namespace ratchetlog {

ContentHasher::ContentHasher(const KnownContents& known) : known_(known), next_known_(known.upper_bound(0)) {
  crypto_generichash_init(&state_, nullptr, 0, Digest().size());
}

void ContentHasher::add(std::string_view line) {
  // More than any format's heading.
  constexpr std::uint64_t kFirstLines = 20;
  if (lines_ == kFirstLines) first_lines_ = {.size = size_, .digest = digest(), .is_whole = false};
  if (lines_ != 0) hash("\n");
  for (; wants_more() && next_known_->first <= size_ + line.size(); ++next_known_) {
    const KnownContent& known = next_known_->second;
    const std::size_t part = known.size - size_;
    hash(line.substr(0, part));
    line.remove_prefix(part);
    // The earlier file may have ended in the middle of this line.
    const std::uint64_t same = lines_ + (line.empty() ? 1 : 0);
    const bool is_better = !repeat_ || known.is_whole || !repeat_->of.is_whole;
    if (same != 0 && is_better && digest() == known.digest) repeat_ = {known, same};
  }
  hash(line);
  ++lines_;
}

std::vector<KnownContent> ContentHasher::contents(const std::string& name) const {
  std::vector<KnownContent> all;
  if (first_lines_) all.push_back(*first_lines_);
  if (lines_ != 0) all.push_back({.size = size_, .digest = digest()});
  for (KnownContent& content : all) content.name = name;
  return all;
}

void ContentHasher::hash(std::string_view bytes) {
  crypto_generichash_update(&state_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  size_ += bytes.size();
}

Digest ContentHasher::digest() const {
  crypto_generichash_state copy = state_;
  Digest result{};
  crypto_generichash_final(&copy, result.data(), result.size());
  return result;
}

}  // namespace ratchetlog
