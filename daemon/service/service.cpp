#include "daemon/service/service.hpp"

#include "daemon/control/server.hpp"
#include "daemon/devices/device_service.hpp"
#include "daemon/input/inputs.hpp"
#include "daemon/input/listener_set.hpp"
#include "daemon/metrics/endpoint.hpp"
#include "daemon/net/event_loop.hpp"
#include "daemon/net/signals.hpp"
#include "daemon/output/publish/publisher.hpp"
#include "daemon/pipeline/batcher.hpp"
#include "daemon/retention/retention_service.hpp"
#include "daemon/seal/secrecy.hpp"
#include "daemon/service/diagnostics.hpp"
#include "daemon/service/exposition.hpp"
#include "daemon/service/kafka_subsystem.hpp"
#include "daemon/service/rate_meter.hpp"
#include "daemon/service/status.hpp"
#include "daemon/service/supervisor.hpp"
#include "schema/base/codecs.hpp"
#include "schema/log/format/events.hpp"

namespace ratchetlog {
namespace {

Pace pace_of(const Config& config) {
  return {config.key.interval, config.key.threshold, config.store.max_size};
}

Event configured_event(const Config& config) {
  const std::string from = config.files.empty() ? "" : " from " + format_list(config.files, std::identity());
  return {"configured", fmt::format("configuration loaded{}: {}", from, describe(config))};
}

}  // namespace

sign::Registry registry_with(const std::vector<std::filesystem::path>& plugins) {
  sign::Registry registry;
  for (const auto& plugin : plugins) registry.load_plugin(plugin);
  return registry;
}

class Service::Parts {
 public:
  Parts(FolderLock lock, Config config, std::optional<ConfigSources> sources)
      : lock_(std::move(lock)), config_(std::move(config)), sources_(std::move(sources)) {
    input::ListenerSet::require_use_of_passed_sockets(config_.input.listeners);
    if (sources_) sealer_.note(configured_event(config_));
    subsystems_.push_back(make_device_service(context_, sealer_, inputs_));
    for (MakeSubsystem* make : {make_kafka_subsystem, make_publisher, make_retention_service}) {
      if (auto subsystem = make(context_, sealer_)) subsystems_.push_back(std::move(subsystem));
    }
    pacer_.start();
    thread_.launch();
    if (sources_) supervisor_.emplace(loop_.get(), thread_, host_, lock_.folder());
  }

  void run() {
    uv_run(loop_.get(), UV_RUN_DEFAULT);
    batcher_.submit_open_batch();
    batcher_.losses().report();
    thread_.finish();
    for (const auto& subsystem : subsystems_) subsystem->finish(sealer_);
  }

  const Wakeup& stop_wakeup() const { return stop_wakeup_; }
  std::vector<std::string> listening() const { return inputs_.listening(); }

 private:
  void handle(std::string_view request, const Answer& answer) {
    const std::string_view verb = request.substr(0, request.find(' '));
    const std::string argument(request.substr(std::min(request.size(), verb.size() + 1)));
    if (verb == "status") {
      answer({true, argument == "json" ? status().as_json() : status().for_people()});
    } else if (verb == kPingRequest) {
      thread_.submit({[](Pacer&) { return std::string(); }, answer});
    } else if (verb == "reload") {
      reload(answer);
    } else if (verb == "flush") {
      flush(answer);
    } else if (verb == "evolve") {
      // Even if messages cannot be stored, the key can go.
      flush([=, this](const Outcome&) { thread_.submit({evolve, answer}); });
    } else if (verb == "rekey") {
      thread_.submit({[=, this](Pacer& pacer) { return rekey(pacer, argument); }, answer});
    } else if (verb == kImportStartedEvent || verb == kImportedEvent) {
      thread_.note({std::string(verb), argument});
      flush(answer);
    } else if (std::ranges::none_of(
                   subsystems_, [&](auto& subsystem) { return subsystem->handle(verb, argument, answer); })) {
      answer({false, "the daemon does not know this request; is it an older version?"});
    }
  }

  Status status() {
    Status result{.name = name_,
                  .fingerprint = fingerprint_,
                  .now = host_.wall(),
                  .started_at = started_at_,
                  .sealing = thread_.progress(),
                  .dropped = batcher_.losses().dropped(),
                  .refused = batcher_.losses().refused(),
                  .disk = DiskUse::of(lock_.folder(), config_.store.max_size),
                  .reload_problem = reload_problem_,
                  .old_keys_kept = old_keys_kept_,
                  .listeners = inputs_.listening(),
                  .connections = inputs_.connections(),
                  .metrics_url = metrics_ ? metrics_->url() : ""};
    rate_.note(host_.since_boot(), result.sealing.records);
    result.rate = rate_.per_second(host_.since_boot());
    for (const auto& subsystem : subsystems_) subsystem->describe(result.fields);
    return result;
  }

  std::unique_ptr<MetricsEndpoint> open_metrics(const std::optional<MetricsAddress>& address) {
    if (!address) return nullptr;
    return std::make_unique<MetricsEndpoint>(loop_.get(), *address, [this] { return as_metrics(status()); });
  }

  static std::string evolve(Pacer& pacer) {
    pacer.close_period();
    return std::to_string(pacer.sealer().signer().period());
  }

  // Answers with the fraction done, or at last with the successor's fingerprint.
  std::string rekey(Pacer& pacer, const std::string& spec) const {
    const Signer& signer = pacer.sealer().signer();
    const double done = pacer.rekey(spec.empty() ? signer.scheme() : registry_.parse(spec));
    return done < 1 ? fmt::format("{:.2f}", done) : signer.public_key().fingerprint();
  }

  // Answers when all that has been received is durable, or as soon as it is clear that it cannot be.
  void flush(const Answer& answer) {
    const std::uint64_t ticket = next_flush_++;
    flushes_.emplace(ticket, answer);
    const Answer finish = [=, this](const Outcome& outcome) {
      if (const auto waiting = flushes_.extract(ticket)) waiting.mapped()(outcome);
    };
    if (give_up_if_paused()) return;
    inputs_.drain([=, this] {
      batcher_.losses().report();
      batcher_.hurry();
      batcher_.when_durable([=, this] {
        thread_.submit({[](Pacer& pacer) {
                          pacer.do_what_is_due();
                          return std::string();
                        },
                        finish});
      });
    });
  }

  bool give_up_if_paused() {
    const std::string problem = thread_.progress().problem;
    if (problem.empty()) return false;
    const Outcome failure{false, "intake is paused: " + problem};
    for (const auto& [ticket, answer] : std::exchange(flushes_, {})) answer(failure);
    if (control_) control_->end_uploads(failure);
    return true;
  }

  void take_news() {
    news_.answer();
    batcher_.update();
    thread_.report_tasks();
    const SealingProgress progress = thread_.progress();
    rate_.note(host_.since_boot(), progress.records);
    if (supervisor_) supervisor_->follow(progress);
    for (const auto& subsystem : subsystems_) subsystem->follow(progress);
    give_up_if_paused();
  }

  void take_signal() {
    const int signal = signals_.take();
    if (signal == SIGHUP && sources_) return reload([](const Outcome&) {});
    if (signal != 0) stop();
  }

  // Answers when the new configuration is in force, or has been refused.
  void reload(const Answer& answer) {
    if (!control_ || !supervisor_) return answer({false, "no ratchetlogd is serving this log just now"});
    supervisor_->reloading();
    reload_problem_.clear();
    try {
      take_configuration(load_config(*sources_));
    } catch (const std::exception& error) {
      reload_problem_ = error.what();
    }
    supervisor_->reloaded(reload_problem_.empty());
    if (!reload_problem_.empty()) {
      const std::string refusal = "keeping the old configuration: " + reload_problem_;
      thread_.note(Event::warning("configuration-refused", refusal));
      return answer({false, refusal});
    }
    thread_.note(configured_event(config_));
    thread_.submit({[pace = pace_of(config_)](Pacer& pacer) {
                      pacer.set_pace(pace);
                      return std::string();
                    },
                    answer});
    for (const auto& subsystem : subsystems_) subsystem->reload();
  }

  // All or nothing.
  void take_configuration(Config config) {
    if (config.dir != config_.dir || config.plugins != config_.plugins)
      throw Error("'dir' and 'plugins' change only at a restart");
    input::ListenerSet::require_use_of_passed_sockets(config.input.listeners);
    const bool metrics_move = config.metrics != config_.metrics;
    std::unique_ptr<MetricsEndpoint> metrics = metrics_move ? open_metrics(config.metrics) : nullptr;
    inputs_.reload(config.input);
    if (metrics_move) metrics_ = std::move(metrics);
    config_ = std::move(config);
  }

  void stop() {
    stop_wakeup_.answer();
    if (!control_) return;
    if (supervisor_) supervisor_->stopping();
    control_.reset();
    metrics_.reset();
    for (const auto& subsystem : subsystems_) subsystem->stop();
    inputs_.stop([this] { uv_stop(loop_.get()); });
  }

  // In the order of construction: nothing is written until the key, the store and every listener are good.
  Signals signals_{SIGTERM, SIGINT, SIGHUP};
  FolderLock lock_;
  Config config_;
  std::optional<ConfigSources> sources_;
  sign::Registry registry_ = registry_with(config_.plugins);
  Host host_;
  Diagnostics diagnostics_{host_};
  Sealer sealer_{lock_, host_, registry_, [this](const Event& event) { diagnostics_.print(event); }};
  std::string name_ = sealer_.signer().public_key().name;
  std::string fingerprint_ = to_hex(sealer_.signer().public_key().log());
  std::string old_keys_kept_ = sealer_.old_keys_kept().value_or("");
  Micros started_at_ = host_.wall();
  RateMeter rate_{host_.since_boot(), sealer_.head().next.seq};
  std::string reload_problem_;
  Pacer pacer_{sealer_, lock_.folder(), host_, pace_of(config_)};
  Wakeup news_;
  Wakeup stop_wakeup_;
  EventLoop loop_;
  SealingThread thread_{pacer_, news_};
  Batcher batcher_{loop_.get(), config_, host_, thread_, sealer_.head().bookmarks};
  Inputs inputs_{loop_.get(), batcher_, config_.input};
  std::unique_ptr<MetricsEndpoint> metrics_ = open_metrics(config_.metrics);
  PruneHolds holds_;
  const SubsystemContext context_{loop_.get(), lock_.folder(), config_, registry_,
                                  host_,       batcher_,       thread_, holds_};
  std::vector<std::unique_ptr<Subsystem>> subsystems_;
  std::unique_ptr<ControlServer> control_ = std::make_unique<ControlServer>(
      loop_.get(), lock_.folder(), batcher_,
      [this](std::string_view request, const Answer& answer) { handle(request, answer); });
  input::Watch news_watch_{loop_.get(), news_.descriptor(), [this] { take_news(); }};
  input::Watch stop_watch_{loop_.get(), stop_wakeup_.descriptor(), [this] { stop(); }};
  input::Watch signal_watch_{loop_.get(), signals_.descriptor(), [this] { take_signal(); }};
  std::optional<Supervisor> supervisor_;  // None in a ratchetlogctl that stands in for the daemon.
  std::map<std::uint64_t, Answer> flushes_;
  std::uint64_t next_flush_ = 0;
};

Service::Service(FolderLock lock, Config config, std::optional<ConfigSources> sources) {
  // A vanished peer and a file size limit are errors to handle, not reasons to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  lock_stack();
  HeapKeeper::set_policy();
  // Even opening the store takes some room.
  Host host;
  DiskReserve(lock.folder(), host).make_free(DiskReserve::kOneWrite);
  parts_ = std::make_unique<Parts>(std::move(lock), std::move(config), std::move(sources));
}

Service::~Service() = default;

void Service::run() { parts_->run(); }

void Service::request_stop() const { parts_->stop_wakeup().ring(); }

std::vector<std::string> Service::listening() const { return parts_->listening(); }

}  // namespace ratchetlog
