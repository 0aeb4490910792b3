#include "daemon/input/common/bookmark_slots.hpp"

#include <fmt/core.h>

#include <utility>

namespace ratchetlog::input {

BookmarkSlots::BookmarkSlots(RecordSink& sink, std::string kind, std::size_t most, std::uint64_t owner)
    : sink_(sink), kind_(std::move(kind)), most_(most), owner_(fmt::format("{:08x}", owner)) {}

std::string BookmarkSlots::name_of_slot(std::size_t index) const {
  return fmt::format("{} {}", kind_, index);
}

std::vector<BookmarkSlots::Slot> BookmarkSlots::load() const {
  std::vector<Slot> slots;
  for (std::size_t index = 0; index < most_; ++index) {
    std::string name = name_of_slot(index);
    const auto place = sink_.bookmark(name);
    if (place && place->starts_with(owner_)) slots.push_back({std::move(name), place->substr(owner_.size())});
  }
  return slots;
}

std::optional<std::string> BookmarkSlots::reserve() {
  for (std::size_t tried = 0; tried < most_; ++tried) {
    std::string name = name_of_slot(next_to_try_++ % most_);
    if (!sink_.bookmark(name).value_or("").empty()) continue;
    sink_.set_bookmark(name, owner_);
    return name;
  }
  return std::nullopt;
}

void BookmarkSlots::save(const std::string& name, std::string_view place) {
  sink_.set_bookmark(name, scratch_.assign(owner_).append(place));
}

void BookmarkSlots::release(const std::string& name) {
  sink_.set_bookmark(name, "");
  next_to_try_ = 0;
}

}  // namespace ratchetlog::input
