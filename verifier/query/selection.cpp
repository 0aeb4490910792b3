#include "verifier/query/selection.hpp"

#include <utility>

namespace ratchetlog {

Selection selection_of(const SelectionOptions& options) {
  Selection selection{.scope = scope_of(options.range), .filter = Filter(options.filter).options()};
  if (options.time == "event") {
    selection.time = TimeKind::kEvent;
    std::swap(selection.event_times, selection.scope.times);
  }
  return selection;
}

}  // namespace ratchetlog
