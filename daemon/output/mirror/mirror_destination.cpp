#include "daemon/output/mirror/mirror_destination.hpp"

#include "daemon/config/listener_url.hpp"
#include "daemon/output/mirror/mirror_session.hpp"
#include "schema/base/codecs.hpp"

namespace ratchetlog::output {
namespace {

MirrorAccess access_to_mirror(const DestinationUrl& destination) {
  if (destination.scheme == "https") {
    destination.allow_only({"pin", "ca", "cert", "key", "hold"});
  } else {
    destination.allow_only({"hold"});
  }
  // A path may follow, for a mirror behind a proxy.
  Assignment without_options = destination.url;
  without_options.value = destination.text();
  ListenerConfig place{.port = 1};
  read_host_and_port(without_options,
                     std::string_view(destination.address).substr(0, destination.address.find('/')), place);
  if (place.host == "*" || place.port == 0)
    without_options.reject(fmt::format("{:?} needs the mirror's host and port", destination.text()));

  MirrorAccess access{destination.text(), destination.tls()};
  while (access.url.ends_with('/')) access.url.pop_back();
  if (const Assignment* pin = destination.option("pin")) {
    access.pin = digest_from_hex(pin->text());
    if (!access.pin) pin->reject("takes the 64 hex digits that the mirror prints when it starts");
    if (!access.tls.ca.empty()) pin->reject("give either `pin` or `ca`");
  }
  return access;
}

class MirrorDestination final : public Destination {
 public:
  explicit MirrorDestination(const DestinationUrl& url)
      : about_(Description::of_url("mirror", "Mirror", "ship-error", url)), access_(access_to_mirror(url)) {
    about_.takes_amendments = true;
    about_.longest_back_off = 4 * kSecond;
  }

  Description description() const override { return about_; }

  std::optional<Event> attach(const FollowedStore& store) override {
    store_ = store;
    client_.emplace(access_);
    return credential_.emplace(store.seals).event(about_.target);
  }

  std::unique_ptr<Session> open(const Wakeup& wakeup) override {
    return std::make_unique<MirrorSession>(client_.value(), credential_.value(), store_, wakeup);
  }

  // It is no error that a mirror has restarted, unless it keeps asking for a hello.
  std::optional<std::string> adapt_to(const std::exception& failure) override {
    if (dynamic_cast<const HelloNeeded*>(&failure) == nullptr) return std::nullopt;
    const Micros now = clock_.since_boot();
    return now - std::exchange(last_hello_needed_, now) > 5 * kSecond ? std::optional(std::string())
                                                                      : std::nullopt;
  }

 private:
  Description about_;
  const MirrorAccess access_;
  FollowedStore store_;
  std::optional<MirrorClient> client_;
  std::optional<ShipCredential> credential_;
  Clock clock_;
  Micros last_hello_needed_ = 0;
};

}  // namespace

Destinations configured_mirrors(const Config& config) {
  Destinations mirrors;
  for (const DestinationUrl& url : config.destinations.ship_to) {
    if (url.scheme == "https" || url.scheme == "http")
      mirrors.push_back(std::make_unique<MirrorDestination>(url));
  }
  return mirrors;
}

}  // namespace ratchetlog::output
