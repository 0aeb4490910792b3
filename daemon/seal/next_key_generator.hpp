// Works out the keys that come next, on other threads, so that a slow scheme stalls neither intake nor
// the erasure of the old key. Holding a future key gives a thief nothing that the current one does not.
#pragma once

#include <atomic>
#include <future>

#include "daemon/seal/host.hpp"
#include "daemon/seal/signer.hpp"

namespace ratchetlog {

sign::Secret random_seed(Host& host);

class NextKeyGenerator {
 public:
  explicit NextKeyGenerator(Host& host) : host_(host) {}
  ~NextKeyGenerator() { abandon_successor(); }

  // Starts on the key of the period after `current`'s, and on a successor if `current` will soon run out.
  void look_ahead(const Signer& current);

  // Starts on a successor of this scheme, unless it has already. Returns how much is done: 1 when ready.
  double work_on_successor(const sign::SchemePtr& scheme);

  // The key of the period after `current`'s; waits if it is not ready. It is a successor if one is wanted
  // or `current` has run out.
  Signer take_next(const Signer& current, bool want_successor);

 private:
  void abandon_successor();

  Host& host_;
  std::future<Signer> updated_;
  std::atomic<bool> abandoned_ = false;
  std::atomic<double> successor_done_ = 0;
  std::string successor_spec_;
  std::future<sign::SigningKey> successor_;
};

}  // namespace ratchetlog
