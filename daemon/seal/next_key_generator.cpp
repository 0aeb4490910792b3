#include "daemon/seal/next_key_generator.hpp"

#include "daemon/seal/secrecy.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

// An hour's notice at the default interval.
constexpr std::uint64_t kPeriodsOfNotice = 64;

}  // namespace

sign::Secret random_seed(Host& host) {
  sign::Secret seed(sign::kSeedSize);
  host.fill_random(seed.expose_for_writing());
  return seed;
}

void NextKeyGenerator::look_ahead(const Signer& current) {
  if (current.periods_left() < kPeriodsOfNotice && !successor_.valid()) work_on_successor(current.scheme());
  if (current.periods_left() == 0 || updated_.valid()) return;
  updated_ = std::async(std::launch::async, [next = current.copy()]() mutable {
    lock_stack();
    next.update();
    return std::move(next);
  });
}

double NextKeyGenerator::work_on_successor(const sign::SchemePtr& scheme) {
  if (!successor_.valid() || successor_spec_ != scheme->spec()) {
    Signer::require_usable(*scheme);
    abandon_successor();
    successor_spec_ = scheme->spec();
    successor_ = std::async(std::launch::async, [this, scheme, seed = random_seed(host_)]() mutable {
      lock_stack();
      const sign::Secret used_once = std::move(seed);
      return sign::SigningKey::generate(scheme, used_once, [this](double done) {
        if (abandoned_) throw Error("no longer needed");
        successor_done_ = done;
      });
    });
  }
  const bool ready = successor_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  return ready ? 1 : std::min(successor_done_.load(), 0.99);
}

Signer NextKeyGenerator::take_next(const Signer& current, bool want_successor) {
  look_ahead(current);
  if (!want_successor && current.periods_left() > 0) return updated_.get();

  updated_ = {};
  // A rekey that was given up may have left a key of another scheme, which nobody wants now.
  if (!want_successor || !successor_.valid()) work_on_successor(current.scheme());
  PublicKeyFile description = current.public_key();
  description.succession = Succession{description.log(), current.period() + 1};
  Signer successor(std::move(description), successor_.get());
  successor.try_out();  // While the current key can still carry on.
  return successor;
}

void NextKeyGenerator::abandon_successor() {
  abandoned_ = true;
  successor_ = {};  // Waits for its thread.
  abandoned_ = false;
  successor_done_ = 0;
}

}  // namespace ratchetlog
