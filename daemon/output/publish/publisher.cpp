#include "daemon/output/publish/publisher.hpp"

#include <poll.h>

#include "daemon/output/publish/http.hpp"
#include "daemon/output/publish/status_fields.hpp"
#include "schema/base/escape.hpp"
#include "schema/log/attest/note.hpp"

namespace ratchetlog {
namespace publish {
namespace {

constexpr Micros kPatienceAtShutdown = 4 * kSecond;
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
        {Route::Kind::kOutlet, "folder " + config.folder->string(), "", folder_outlet(*config.folder)});
  if (!config.command.empty()) {
    routes.push_back({Route::Kind::kOutlet, "publish.command", format_list(config.command, std::identity()),
                      command_outlet(config.command)});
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
  explicit Publisher(const SubsystemContext& context) : context_(context) {
    const PublishConfig& config = context.config.publish;
    if (!config.witnesses.empty() || !config.authorities.empty()) require_http();
    configure();
  }

  void follow(const SealingProgress& progress) override {
    if (dispatcher_.routes().empty() || progress.period == fetched_period_) return;
    fetched_period_ = progress.period;
    const auto fetched = std::make_shared<Checkpoint>();
    context_.thread.submit({[fetched](Pacer& pacer) {
                              *fetched = last_closed_checkpoint(pacer.sealer());
                              return std::string();
                            },
                            [this, fetched](const Outcome& outcome) {
                              store_problem_ = outcome.text;
                              if (!outcome.ok) return;
                              dispatcher_.offer(std::move(*fetched));
                              advance();
                            }});
  }

  void reload() override {
    configure();
    follow(context_.thread.progress());
  }

  void describe(std::vector<StatusField>& fields) const override {
    describe_routes(dispatcher_.routes(), store_problem_, fields);
  }

  void finish(Sealer& sealer) override {
    if (dispatcher_.routes().empty()) return;
    stopped_log_ = &sealer;
    try {
      dispatcher_.offer_last(last_closed_checkpoint(sealer));
      const Micros limit = context_.host.since_boot() + kPatienceAtShutdown;
      for (;;) {
        const Micros left = limit - context_.host.since_boot();
        const Micros wait = std::min(left, dispatcher_.advance().value_or(left));
        if (left <= 0 || !dispatcher_.is_busy()) break;
        pollfd bell{dispatcher_.bell().descriptor(), POLLIN, 0};
        poll(&bell, 1, static_cast<int>(wait / kMillisecond) + 1);
      }
      for (const Route& route : dispatcher_.routes()) {
        if (route.delivered_seal != sealer.head().next.number - 1)
          say_at_shutdown(route.name + " did not take the last checkpoint");
      }
      sealer.shrink_wal();
    } catch (const std::exception& error) {
      say_at_shutdown(error.what());
    }
  }

 private:
  // Nothing more can be sealed.
  static void say_at_shutdown(const std::string& text) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, printable(text).c_str());
  }

  void configure() {
    const PublishConfig& config = context_.config.publish;
    dispatcher_.set_routes(routes_of(config, context_.folder), config.timeout, config.stamp_interval);
    advance();
  }

  void advance() {
    const std::optional<Micros> wait = dispatcher_.advance();
    wait ? timer_.start(*wait + kMillisecond) : timer_.stop();
    context_.holds.erase(std::string(kHoldName));
    const Micros longest = context_.config.publish.prune_hold;
    if (const auto seal = seal_to_hold(dispatcher_.routes(), context_.host.wall(), longest))
      context_.holds.emplace(kHoldName, *seal);
  }

  void store(std::int64_t seal, const std::string& line) {
    if (stopped_log_ != nullptr) return append_attestation(*stopped_log_, seal, line);
    context_.thread.submit({[=](Pacer& pacer) {
                              append_attestation(pacer.sealer(), seal, line);
                              return std::string();
                            },
                            [this](const Outcome& outcome) { store_problem_ = outcome.text; }});
  }

  void note(const Event& event) {
    if (stopped_log_ == nullptr) return context_.thread.note(event);
    if (event.level == Event::Level::kWarning) say_at_shutdown(event.text);
  }

  const SubsystemContext& context_;
  Dispatcher dispatcher_{context_.host,
                         {[this](std::int64_t seal, const std::string& line) { store(seal, line); },
                          [this](const Event& event) { note(event); }}};
  input::Timer timer_{context_.loop, [this] { advance(); }};
  input::Watch bell_watch_{context_.loop, dispatcher_.bell().descriptor(), [this] { advance(); }};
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

}  // namespace publish

std::unique_ptr<Subsystem> make_publisher(const SubsystemContext& context, Sealer& /*sealer*/) {
  return std::make_unique<publish::Publisher>(context);
}

}  // namespace ratchetlog
