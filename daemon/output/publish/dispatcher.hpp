// Decides when each destination is sent the newest checkpoint. It never blocks or sleeps. One that is slow
// or away misses checkpoints, and no harm is done: the next one covers all before it.
#pragma once

#include <functional>
#include <list>

#include "daemon/output/publish/delivery.hpp"
#include "daemon/seal/event.hpp"
#include "schema/base/clock.hpp"

namespace ratchetlog::publish {

// A destination, and how it has fared.
struct Route {
  // A plain destination, a folder or a command, returns no attestation.
  enum class Kind { kPlain, kWitness, kAuthority };

  Kind kind = Kind::kPlain;
  std::string name;      // For people.
  std::string settings;  // A reload keeps the route if these are the same.
  std::shared_ptr<Destination> destination;

  std::unique_ptr<Delivery> delivery;
  std::int64_t delivery_seal = -1;
  std::int64_t delivered_seal = -1;
  std::optional<Micros> pending_since;  // This and the next four are by the boot-time clock.
  Micros delivery_began = 0;
  std::optional<Micros> last_success;
  Micros retry_at = 0;
  Micros back_off = 0;

  std::optional<Micros> vouched_at;  // By its own clock, if it states one.
  Micros clock_lead = 0;             // Of that over ours.
  std::string problem;
  bool fork = false;  // Until it cosigns again.
  bool has_reported = false;
  std::optional<LastCosigned> last_cosigned;
};

class Dispatcher {
 public:
  struct Sinks {
    std::function<void(std::int64_t seal, const std::string& line)> store;
    std::function<void(const Event&)> note;
  };

  Dispatcher(const Clock& clock, Sinks sinks) : clock_(clock), sinks_(std::move(sinks)) {}
  ~Dispatcher();

  // Keeps those of the old routes that are wanted again. Plain routes must come last.
  void set_routes(std::vector<Route> wanted, Micros timeout, Micros stamp_interval);
  const std::vector<Route>& routes() const { return routes_; }

  // Requires a closing seal whose key is gone.
  void offer(Checkpoint checkpoint);

  // The same at shutdown: every route gets one attempt at once, whatever its back-off or spacing.
  void offer_last(Checkpoint checkpoint);

  // Takes what has come back, and starts what is due. Call it again when wakeup() is notified, or after the
  // time that it returns.
  std::optional<Micros> advance();
  const Wakeup& wakeup() const { return *wakeup_; }

  [[nodiscard]] bool is_busy() const;

 private:
  void collect(Route& route);
  void note_failure(Route& route, const Delivery::Result& result);
  Micros due_time(const Route& route) const;

  const Clock& clock_;
  Sinks sinks_;
  std::shared_ptr<const Wakeup> wakeup_ = std::make_shared<Wakeup>();
  std::vector<Route> routes_;
  std::list<std::unique_ptr<Delivery>> abandoned_;
  std::optional<Submission> newest_;
  Micros timeout_ = 0;
  Micros stamp_interval_ = 0;
  bool is_last_ = false;
};

}  // namespace ratchetlog::publish
