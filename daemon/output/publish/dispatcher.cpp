#include "daemon/output/publish/dispatcher.hpp"

#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::publish {
namespace {

constexpr Micros kFirstBackOff = kSecond;
constexpr Micros kLongestBackOff = 5 * kMinute;

// A folder or command waits this long for cosignatures and stamps, as a copy with them is worth more.
constexpr Micros kWaitForAttesters = 2 * kSecond;

// A delivery can take this many time-outs, and is then stuck where none applies.
constexpr int kTimeoutsPerDelivery = 4;

}  // namespace

Dispatcher::~Dispatcher() {
  for (Route& route : routes_) {
    if (route.delivery) route.delivery->cancel();
  }
}

void Dispatcher::set_routes(std::vector<Route> wanted, Micros timeout, Micros stamp_interval) {
  for (Route& old : routes_) {
    const auto same = std::ranges::find_if(
        wanted, [&](const Route& route) { return route.name == old.name && route.settings == old.settings; });
    if (same != wanted.end()) {
      *same = std::move(old);
      same->retry_at = 0;
    } else if (old.delivery) {
      old.delivery->cancel();
      abandoned_.push_back(std::move(old.delivery));
    }
  }
  routes_ = std::move(wanted);
  timeout_ = timeout;
  stamp_interval_ = stamp_interval;
  for (Route& route : routes_) {
    if (newest_ && route.delivery_seal < 0 && !route.pending_since) route.pending_since = clock_.since_boot();
  }
}

void Dispatcher::offer(Checkpoint checkpoint) {
  if (newest_ && newest_->checkpoint.seal.number >= checkpoint.seal.number) return;
  newest_ = {std::move(checkpoint)};
  for (Route& route : routes_) route.pending_since = route.pending_since.value_or(clock_.since_boot());
}

void Dispatcher::offer_last(Checkpoint checkpoint) {
  is_last_ = true;
  offer(std::move(checkpoint));
}

bool Dispatcher::is_busy() const {
  return std::ranges::any_of(routes_,
                             [](const Route& route) { return route.delivery || route.pending_since; });
}

Micros Dispatcher::due_time(const Route& route) const {
  const Micros retry_at = is_last_ ? 0 : route.retry_at;
  if (route.kind == Route::Kind::kAuthority && route.last_success && !is_last_)
    return std::max(retry_at, *route.last_success + stamp_interval_);
  const auto is_attesting = [](const Route& other) {
    return other.kind != Route::Kind::kPlain && other.delivery;
  };
  if (route.kind == Route::Kind::kPlain && std::ranges::any_of(routes_, is_attesting))
    return std::max(retry_at, *route.pending_since + kWaitForAttesters);
  return retry_at;
}

std::optional<Micros> Dispatcher::advance() {
  wakeup_->clear();
  abandoned_.remove_if([](const auto& delivery) { return delivery->done(); });
  const Micros now = clock_.since_boot();
  std::optional<Micros> wait;
  const auto has_come = [&](Micros time) {
    if (time > now) wait = std::min(time - now, wait.value_or(time - now));
    return time <= now;
  };
  for (Route& route : routes_) {
    if (route.delivery && route.delivery->done()) collect(route);
    if (!route.delivery && route.pending_since && has_come(due_time(route))) {
      route.delivery = std::make_unique<Delivery>(route.destination, *newest_, timeout_, wakeup_);
      route.delivery_seal = newest_->checkpoint.seal.number;
      route.delivery_began = now;
      route.pending_since.reset();
    }
    const Micros limit = kTimeoutsPerDelivery * timeout_;
    if (route.delivery && route.problem.empty() && has_come(route.delivery_began + limit))
      note_failure(route, {.problem = fmt::format("stuck for more than {}", format_duration(limit))});
  }
  return wait;
}

void Dispatcher::collect(Route& route) {
  const Delivery::Result result = route.delivery->result();
  route.delivery.reset();
  route.has_reported = true;
  route.last_cosigned = route.destination->last_cosigned();
  if (route.last_cosigned) route.vouched_at = route.last_cosigned->cosigned_at;

  const Micros now = clock_.since_boot();
  if (!result.problem.empty()) {
    route.back_off = std::clamp(2 * route.back_off, kFirstBackOff, kLongestBackOff);
    route.retry_at = now + route.back_off;
    if (!is_last_) route.pending_since = route.pending_since.value_or(now);
    return note_failure(route, result);
  }

  if (!route.problem.empty()) sinks_.note({"publish-resumed", route.name + " takes checkpoints again"});
  route.problem.clear();
  route.fork = false;
  route.back_off = 0;
  route.last_success = route.delivery_began;
  route.delivered_seal = route.delivery_seal;
  route.vouched_at = result.attestation ? result.attestation->time : clock_.wall();
  route.clock_lead = *route.vouched_at - clock_.wall();
  if (!result.attestation) return;
  sinks_.store(route.delivery_seal, result.attestation->line);
  if (newest_->checkpoint.seal.number == route.delivery_seal)
    newest_->attestations += result.attestation->line;
}

// One event an outage, and one a fork, however often the attempt is repeated.
void Dispatcher::note_failure(Route& route, const Delivery::Result& result) {
  const std::string text = printable(fmt::format("{}: {}", route.name, result.problem));
  if (result.fork && !route.fork) {
    sinks_.note(
        Event::warning("witness-fork", text + "; the store was put back, or another writer has its keys"));
  } else if (route.problem.empty()) {
    sinks_.note(Event::warning("publish-failed", text));
  }
  if (result.fork || !route.fork) route.problem = text;
  route.fork = route.fork || result.fork;
}

}  // namespace ratchetlog::publish
