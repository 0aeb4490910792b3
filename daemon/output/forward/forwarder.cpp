#include "daemon/output/forward/forwarder.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "daemon/output/forward/session.hpp"

namespace ratchetlog::forward {
namespace {

class Forwarder final : public output::Destination {
 public:
  Forwarder(const DestinationUrl& url, Settings settings)
      : settings_(std::move(settings)),
        filter_(settings_.filter),
        about_(Description::of_url("forward", "Forward", "forward-error", url)) {
    // A name keeps the cursor when the address changes.
    if (!settings_.name.empty()) {
      about_.key = "forward-to-" + settings_.name;
      about_.target = settings_.name;
    }
    about_.target_kind = "receiver";
    about_.longest_back_off = 10 * kSecond;
    about_.forwarding = {.starts_now = settings_.starts_now, .refused_records = refused_records_};
  }

  Description description() const override { return about_; }

  std::optional<Event> attach(const output::FollowedStore& store) override {
    format_ = make_format(settings_, store.log_name);
    Refusals& refusals = refusals_.emplace(make_format(settings_, store.log_name), *refused_records_);
    sender_ = settings_.carrier == Carrier::kHttp   ? make_http_sender(settings_, refusals)
              : settings_.carrier == Carrier::kRelp ? make_relp_sender(settings_, refusals)
              : settings_.carrier == Carrier::kUdp  ? make_udp_sender(settings_)
                                                    : make_tcp_sender(settings_);
    sender_->load_files();
    return std::nullopt;
  }

  std::unique_ptr<output::Session> open(const Wakeup& wakeup) override {
    return std::make_unique<ForwardingSession>(filter_, *format_, *sender_, resumption_, wakeup);
  }

  // The next session moves the cursor back. It should do so at once, in case the daemon stops.
  std::optional<std::string> adapt_to(const std::exception& /*failure*/) override {
    if (!resumption_.seal_to_resend) return std::nullopt;
    return fmt::format("sending again from seal {}, which it may not have read", *resumption_.seal_to_resend);
  }

 private:
  const Settings settings_;
  const Filter filter_;
  Description about_;
  const std::shared_ptr<std::atomic<std::int64_t>> refused_records_ =
      std::make_shared<std::atomic<std::int64_t>>(0);
  std::unique_ptr<EventFormat> format_;
  std::optional<Refusals> refusals_;
  std::unique_ptr<Sender> sender_;
  Resumption resumption_;
};

// Each record would come back as a new one, until the disk was full.
bool is_own_listener(const Settings& settings, const ListenerConfig& listener) {
  const auto is_loopback = [](const std::string& host) {
    return host == "localhost" || host == "127.0.0.1" || host == "::1";
  };
  const bool takes_loopback = listener.host == "*" || listener.host == "0.0.0.0" || listener.host == "::";
  return !listener.uses_path() && listener.port == settings.port &&
         (listener.protocol == Protocol::kUdp) == (settings.carrier == Carrier::kUdp) &&
         (listener.host == settings.host || (takes_loopback && is_loopback(settings.host)));
}

}  // namespace

output::Destinations configured_destinations(const Config& config) {
  output::Destinations destinations;
  std::set<std::string> keys;
  for (const DestinationUrl& url : config.destinations.forward_to) {
    Settings settings = read_settings(url);
    const auto leads_back = [&](const ListenerConfig& each) { return is_own_listener(settings, each); };
    if (std::ranges::any_of(config.input.listeners, leads_back))
      url.url.reject(fmt::format("{} is this daemon's own listener", url.text()));
    destinations.push_back(std::make_unique<Forwarder>(url, std::move(settings)));
    if (const auto about = destinations.back()->description(); !keys.insert(about.key).second)
      url.url.reject(fmt::format("{} is given twice; give each a `name` of its own", about.target));
  }
  return destinations;
}

}  // namespace ratchetlog::forward
