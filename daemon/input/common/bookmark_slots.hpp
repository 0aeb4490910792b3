// A bookmark can never be removed, and what an input follows comes and goes. So all listeners of one kind
// share the names "KIND 0", "KIND 1" and so on, and use them again.
#pragma once

#include <vector>

#include "daemon/pipeline/record_sink.hpp"

namespace ratchetlog::input {

// Each change takes effect with the record that is delivered next.
class BookmarkSlots {
 public:
  struct Slot {
    std::string name;
    std::string place;  // Empty if it was only reserved.
  };

  // `owner` tells this listener's slots from those of the others.
  BookmarkSlots(RecordSink& sink, std::string kind, std::size_t most, std::uint64_t owner);

  std::vector<Slot> load() const;

  // The name of a free slot, if one is left.
  std::optional<std::string> reserve();

  void save(const std::string& name, std::string_view place);
  void release(const std::string& name);

 private:
  std::string name_of_slot(std::size_t index) const;

  RecordSink& sink_;
  std::string kind_;
  std::size_t most_;
  std::string owner_;  // Begins each of its places.
  std::size_t next_to_try_ = 0;
  std::string scratch_;
};

}  // namespace ratchetlog::input
