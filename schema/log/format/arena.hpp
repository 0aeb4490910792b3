// A Record only points to its text. This owns the text, for records that must outlive their source.
#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <vector>

#include "schema/log/format/record.hpp"

namespace ratchetlog {

// Keeps the strings of many records, with an allocation per block and none per record.
// What it returns stays valid until the arena is destroyed; moving it is safe.
class Arena {
 public:
  Record keep(Record record) {
    keep_text_of(record);
    return record;
  }

  // In place, which spares a copy of the record.
  void keep_text_of(Record& record) {
    if (record.peer != last_peer_) last_peer_ = keep(record.peer);
    record.peer = last_peer_;
    record.raw = keep(record.raw);
    record.sd = keep(record.sd);
  }

  // Keeps what `other` kept.
  void absorb(Arena other) {
    std::ranges::move(other.blocks_, std::back_inserter(blocks_));
    allocated_ += other.allocated_;
  }

  std::size_t allocated() const { return allocated_; }

 private:
  static constexpr std::size_t kSmallestBlock = 1024;
  static constexpr std::size_t kLargestBlock = 64 * 1024;

  std::string_view keep(std::string_view text) {
    if (text.empty()) return {};
    if (text.size() > room_) {
      room_ = std::max(text.size(), std::clamp(allocated_, kSmallestBlock, kLargestBlock));
      next_ = blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(room_)).get();
      allocated_ += room_;
    }
    const std::string_view kept(next_, text.size());
    next_ = std::copy(text.begin(), text.end(), next_);
    room_ -= text.size();
    return kept;
  }

  std::vector<std::unique_ptr<char[]>> blocks_;
  char* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t allocated_ = 0;
  std::string_view last_peer_;
};

}  // namespace ratchetlog
