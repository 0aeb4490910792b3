#include "daemon/output/publish/publisher.hpp"

#include <poll.h>

#include "daemon/net/http/client.hpp"
#include "daemon/output/publish/status_fields.hpp"
#include "schema/base/escape.hpp"
#include "schema/log/attest/note.hpp"

namespace ratchetlog::publish {
namespace {

constexpr Micros kTimeoutAtShutdown = 4 * kSecond;
constexpr std::string_view kHoldName = "a witness";

std::vector<Route> routes_of(const PublishConfig& config, const Folder& log) {
  std::vector<Route> routes;
  const auto settings_of = [](const AttesterConfig& each) {
    return fmt::format("{:?} {:?} {} {:?}", each.url, each.ca.string(), each.key, each.roots.string());
  };
  for (const AttesterConfig& each : config.witnesses) {
    routes.push_back({Route::Kind::kWitness, "witness " + each.key.substr(0, each.key.find('+')),
                      settings_of(each), witness_client(each, log, config.prune_hold)});
  }
  for (const AttesterConfig& each : config.authorities) {
    routes.push_back({Route::Kind::kAuthority, "authority " + each.public_url(), settings_of(each),
                      authority_client(each)});
  }
  if (config.folder)
    routes.push_back(
        {Route::Kind::kPlain, "folder " + config.folder->string(), "", folder_destination(*config.folder)});
  if (!config.command.empty()) {
    routes.push_back({Route::Kind::kPlain, "publish.command", format_list(config.command, std::identity()),
                      command_destination(config.command)});
  }
  return routes;
}

void append_attestation(Sealer& sealer, std::int64_t seal, const std::string& line) {
  const Buffer earlier = sealer.store().queries().attestations(seal);
  // A reload can have one party asked again and again.
  if (std::ranges::count(earlier, '\n') >= std::int64_t{SignatureLine::kMaxPerNote} - 1) return;
  sealer.store().set_attestations(seal, ByteWriter().bytes(earlier).bytes(bytes_of(line)).view());
}

class Publisher final : public Subsystem {
 public:
  explicit Publisher(const PublisherNeeds& needs) : needs_(needs) {
    const PublishConfig& config = needs.config;
    if (!config.witnesses.empty() || !config.authorities.empty()) HttpClient::require_library();
    configure();
  }

  void follow(const SealingProgress& progress) override {
    if (dispatcher_.routes().empty() || progress.period == fetched_period_) return;
    fetched_period_ = progress.period;
    needs_.thread.run_task([](Pacer& pacer) { return last_closed_checkpoint(pacer.sealer()); },
                           [this](TaskResult<Checkpoint> checkpoint) {
                             store_problem_ = checkpoint.error;
                             if (!checkpoint.value) return;
                             dispatcher_.offer(std::move(*checkpoint.value));
                             advance();
                           });
  }

  void reload() override {
    configure();
    follow(needs_.thread.progress());
  }

  void describe(std::vector<StatusField>& fields) const override {
    describe_routes(dispatcher_.routes(), store_problem_, fields);
  }

  void finish(Sealer& sealer) override {
    if (dispatcher_.routes().empty()) return;
    stopped_log_ = &sealer;
    try {
      dispatcher_.offer_last(last_closed_checkpoint(sealer));
      const Micros limit = needs_.clock.since_boot() + kTimeoutAtShutdown;
      for (;;) {
        const Micros left = limit - needs_.clock.since_boot();
        const Micros wait = std::min(left, dispatcher_.advance().value_or(left));
        if (left <= 0 || !dispatcher_.is_busy()) break;
        pollfd wakeup{dispatcher_.wakeup().descriptor(), POLLIN, 0};
        poll(&wakeup, 1, static_cast<int>(wait / kMillisecond) + 1);
      }
      for (const Route& route : dispatcher_.routes()) {
        if (route.delivered_seal != sealer.head().next.number - 1)
          warn_at_shutdown(route.name + " did not take the last checkpoint");
      }
      sealer.shrink_wal();
    } catch (const std::exception& error) {
      warn_at_shutdown(error.what());
    }
  }

 private:
  // Nothing more can be sealed.
  static void warn_at_shutdown(const std::string& text) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, printable(text).c_str());
  }

  void configure() {
    const PublishConfig& config = needs_.config;
    dispatcher_.set_routes(routes_of(config, needs_.folder), config.timeout, config.stamp_interval);
    advance();
  }

  void advance() {
    const std::optional<Micros> wait = dispatcher_.advance();
    wait ? timer_.start(*wait + kMillisecond) : timer_.stop();
    needs_.holds.erase(std::string(kHoldName));
    const Micros longest = needs_.config.prune_hold;
    if (const auto seal = seal_to_hold(dispatcher_.routes(), needs_.clock.wall(), longest))
      needs_.holds.emplace(kHoldName, PruneHold{*seal});
  }

  void store(std::int64_t seal, const std::string& line) {
    if (stopped_log_ != nullptr) return append_attestation(*stopped_log_, seal, line);
    needs_.thread.run_task([=](Pacer& pacer) { append_attestation(pacer.sealer(), seal, line); },
                           [this](const TaskResult<>& stored) { store_problem_ = stored.error; });
  }

  void note(const Event& event) {
    if (stopped_log_ == nullptr) return needs_.thread.note(event);
    if (event.level == Event::Level::kWarning) warn_at_shutdown(event.text);
  }

  const PublisherNeeds needs_;
  Dispatcher dispatcher_{needs_.clock,
                         {[this](std::int64_t seal, const std::string& line) { store(seal, line); },
                          [this](const Event& event) { note(event); }}};
  Timer timer_{needs_.loop, [this] { advance(); }};
  Watch wakeup_watch_{needs_.loop, dispatcher_.wakeup().descriptor(), [this] { advance(); }};
  std::int64_t fetched_period_ = -1;
  std::string store_problem_;
  Sealer* stopped_log_ = nullptr;
};

}  // namespace

Checkpoint last_closed_checkpoint(Sealer& sealer) {
  sealer.catch_up();
  StoreQueries& store = sealer.store().queries();
  const std::int64_t open_period = sealer.head().next.period;

  // It is nearly always the last seal, or close to it: go back in doubling strides, and then bisect.
  std::optional<SealRow> found;
  std::int64_t low = -1;
  std::int64_t high = sealer.head().next.number;
  for (std::int64_t stride = 1; low + 1 < high; stride = std::min(2 * stride, high)) {
    const std::int64_t probe = found ? low + (high - low) / 2 : std::max(high - stride, low + 1);
    std::optional<SealRow> row = store.newest_seal(probe);
    if (row && row->seal.period >= open_period) {
      high = probe;
    } else {
      low = probe;
      found = std::move(row);
    }
  }
  const auto key =
      found && found->sound && found->seal.closes() ? store.key_for(found->seal.period) : std::nullopt;
  if (!key) throw Error("the store's last closing seal or its key is damaged");
  found->seal.log = key->log();
  found->seal.key = key->identity();
  return {key->name, std::move(found->seal), std::move(found->signature)};
}

std::unique_ptr<Subsystem> make_publisher(const PublisherNeeds& needs) {
  return std::make_unique<Publisher>(needs);
}

}  // namespace ratchetlog::publish
