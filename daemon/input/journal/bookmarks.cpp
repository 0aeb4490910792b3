#include "daemon/input/journal/bookmarks.hpp"

#include <utility>

#include "daemon/input/journal/checksum.hpp"

namespace ratchetlog::input {

JournalBookmarks::JournalBookmarks(RecordSink& sink, std::string url)
    : sink_(sink), url_(std::move(url)), slots_(sink, "journal", kMostSeries, short_hash(url_)) {}

std::vector<SeriesPosition> JournalBookmarks::load() {
  std::vector<SeriesPosition> positions;
  for (const auto& [name, place] : slots_.load()) {
    const auto position = SeriesPosition::parse(place);
    if (position && names_.emplace(position->key, name).second) {
      positions.push_back(*position);
    } else {
      slots_.release(name);
    }
  }
  return positions;
}

bool JournalBookmarks::reserve(std::uint64_t key) {
  const auto name = slots_.reserve();
  if (name) names_[key] = *name;
  return name.has_value();
}

void JournalBookmarks::save(const SeriesPosition& position) {
  place_.clear();
  position.write_to(place_);
  slots_.save(names_.at(position.key), place_);
}

void JournalBookmarks::release(std::uint64_t key) {
  slots_.release(names_.at(key));
  names_.erase(key);
}

std::optional<Cursor> JournalBookmarks::last_entry() const {
  const auto text = sink_.bookmark(url_);
  return text ? std::optional(Cursor(*text)) : std::nullopt;
}

}  // namespace ratchetlog::input
