#include "verifier/query/kept_entry.hpp"

namespace ratchetlog {

void KeptEntry::assign(const FoundEntry& entry) {
  constexpr std::size_t kMostBytesReused = 4096;
  seq_ = entry.seq;
  period_ = entry.period;
  trust_ = entry.trust;
  is_context_ = entry.is_context;
  log_ = entry.log;
  log_index_ = entry.log_index;
  redaction_ = entry.redacted != nullptr ? std::make_unique<Redaction>(*entry.redacted) : nullptr;

  record_ = entry.record;
  if (text_.capacity() > kMostBytesReused) text_ = std::vector<char>();
  text_.resize(record_.peer.size() + record_.raw.size() + record_.sd.size());
  char* place = text_.data();
  for (std::string_view* part : {&record_.peer, &record_.raw, &record_.sd}) {
    std::copy(part->begin(), part->end(), place);
    *part = {place, part->size()};
    place += part->size();
  }
}

}  // namespace ratchetlog
