#include "daemon/mirror/kafka/assembler.hpp"

namespace ratchetlog::kafka {
namespace {

// It bounds their number too.
constexpr std::size_t kAssemblyOverhead = 64 << 10;

std::size_t memory_of(const Assembler::Assembly& assembly) {
  const SealRow& row = assembly.arrival.parcel.batch.row;
  return kAssemblyOverhead + assembly.contents.capacity() + row.signature.size() +
         row.seal.extensions.bookmarks.size() * 1024;
}

}  // namespace

void Assembler::begin(Assembly assembly) {
  open_.push_back(std::move(assembly));
  make_room();
}

std::optional<std::vector<Assembler::Assembly>> Assembler::add(std::int32_t partition, Bytes message,
                                                               const wire::Piece& piece) {
  if (open_.empty()) return std::nullopt;
  const Digest hash = wire::hash_of_piece(message);
  std::optional<std::vector<Assembly>> done;
  // Many copies can wait for one piece. An honest host has a few at most, from attempts that were cut short.
  int copies_left = 4;
  for (auto each = open_.begin(); each != open_.end();) {
    const auto assembly = each++;
    if (assembly->next != hash || assembly->first.partition != partition) continue;
    if (!done) done.emplace();
    const bool is_kept = (assembly->arrival.in_turn || copies_left-- > 0) &&
                         assembly->contents.size() + piece.contents.size() <= wire::Parcel::kMaxContents;
    if (is_kept)
      assembly->contents.insert(assembly->contents.end(), piece.contents.begin(), piece.contents.end());
    if (is_kept && piece.next) {
      assembly->next = *piece.next;
      continue;
    }
    if (is_kept) done->push_back(std::move(*assembly));
    open_.erase(assembly);
  }
  make_room();
  return done;
}

// Among hosts the largest goes first, so that one with a stolen key cannot push the others out.
void Assembler::make_room() {
  for (std::size_t total = bytes(); total > max_bytes_;) {
    auto victim = std::ranges::find_if(open_, [](const Assembly& each) { return !each.arrival.in_turn; });
    if (victim == open_.end()) {
      std::map<Digest, std::size_t> by_log;
      const auto log_of = [](const Assembly& assembly) { return assembly.arrival.parcel.seal().log; };
      for (const Assembly& assembly : open_) by_log[log_of(assembly)] += memory_of(assembly);
      victim =
          std::ranges::max_element(open_, {}, [&](const Assembly& each) { return by_log[log_of(each)]; });
    }
    total -= memory_of(*victim);
    open_.erase(victim);
  }
}

std::optional<std::int64_t> Assembler::first_offset(std::int32_t partition, Micros since) const {
  const auto oldest = std::ranges::find_if(
      open_, [&](const Assembly& each) { return each.first.partition == partition && each.began >= since; });
  return oldest != open_.end() ? std::optional(oldest->first.offset) : std::nullopt;
}

void Assembler::forget(std::int32_t partition) {
  open_.remove_if([&](const Assembly& each) { return each.first.partition == partition; });
}

std::size_t Assembler::bytes() const {
  std::size_t total = 0;
  for (const Assembly& assembly : open_) total += memory_of(assembly);
  return total;
}

}  // namespace ratchetlog::kafka
