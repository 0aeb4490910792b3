#include "schema/source/open_stores.hpp"

#include "schema/source/log_source.hpp"

namespace ratchetlog {

void OpenStores::note_use(LogSource& store) {
  if (!by_last_use_.empty() && by_last_use_.front() == &store) return;
  forget(store);
  by_last_use_.push_front(&store);
  if (by_last_use_.size() <= limit_) return;
  by_last_use_.back()->close_until_read();
  by_last_use_.pop_back();
}

}  // namespace ratchetlog
