#include "daemon/input/journal/bookmarks.hpp"

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "daemon/input/journal/checksum.hpp"

namespace ratchetlog::input {
namespace {

std::string series_bookmark_name(std::size_t index) { return fmt::format("journal {}", index); }

}  // namespace

JournalBookmarks::JournalBookmarks(RecordSink& sink, std::string url)
    : sink_(sink), url_(std::move(url)), owner_(fmt::format("{:08x}", short_hash(url_))) {}

std::vector<SeriesPosition> JournalBookmarks::load() {
  std::vector<SeriesPosition> positions;
  for (std::size_t index = 0; index < kMostSeries; ++index) {
    const std::string name = series_bookmark_name(index);
    const auto place = sink_.bookmark(name);
    if (!place || !place->starts_with(owner_)) continue;
    const auto position = SeriesPosition::parse(std::string_view(*place).substr(owner_.size()));
    if (position && names_.emplace(position->key, name).second) {
      positions.push_back(*position);
    } else {
      sink_.set_bookmark(name, "");  // It was only reserved.
    }
  }
  return positions;
}

bool JournalBookmarks::reserve(std::uint64_t key) {
  for (std::size_t tried = 0; tried < kMostSeries; ++tried) {
    std::string name = series_bookmark_name(next_to_try_++ % kMostSeries);
    if (!sink_.bookmark(name).value_or("").empty()) continue;
    sink_.set_bookmark(name, owner_);
    names_[key] = std::move(name);
    return true;
  }
  return false;
}

void JournalBookmarks::save(const SeriesPosition& position) {
  position.write_to(place_.assign(owner_));
  sink_.set_bookmark(names_.at(position.key), place_);
}

void JournalBookmarks::release(std::uint64_t key) {
  sink_.set_bookmark(names_.at(key), "");
  names_.erase(key);
  next_to_try_ = 0;
}

std::optional<Cursor> JournalBookmarks::last_entry() const {
  const auto text = sink_.bookmark(url_);
  return text ? std::optional(Cursor(*text)) : std::nullopt;
}

}  // namespace ratchetlog::input
