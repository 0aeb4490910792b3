#include "daemon/service/service.hpp"

#include <ratchetlog/sign/later_schemes.hpp>

#include "daemon/control/server.hpp"
#include "daemon/devices/device_service.hpp"
#include "daemon/input/inputs.hpp"
#include "daemon/input/kafka/kafka_input.hpp"
#include "daemon/input/listener_set.hpp"
#include "daemon/kafka/config_check.hpp"
#include "daemon/metrics/endpoint.hpp"
#include "daemon/net/event_loop.hpp"
#include "daemon/net/signals.hpp"
#include "daemon/output/destinations.hpp"
#include "daemon/output/publish/publisher.hpp"
#include "daemon/output/publish/submission_key.hpp"
#include "daemon/pipeline/batcher.hpp"
#include "daemon/retention/retention_service.hpp"
#include "daemon/seal/secrecy.hpp"
#include "daemon/service/diagnostics.hpp"
#include "daemon/service/exposition.hpp"
#include "daemon/service/rate_meter.hpp"
#include "daemon/service/status.hpp"
#include "daemon/service/systemd_notifier.hpp"
#include "schema/base/codecs.hpp"
#include "schema/log/format/events.hpp"

namespace ratchetlog {
namespace {

// A verifier that cannot use a successor's scheme faults the handover. A fresh key it only refuses.
void require_known_to_verifiers(const sign::Scheme& successor, const sign::Scheme& current) {
  const std::set<std::string> known = sign::later_schemes_in(current.spec());
  for (const std::string& name : sign::later_schemes_in(successor.spec())) {
    if (known.contains(name)) continue;
    throw Error(
        "a change to {} needs --fresh, with the daemon stopped: a verifier that lacks that scheme would "
        "take a successor for tampering",
        name);
  }
}

struct RekeyProgress {
  double done = 0;          // The fraction of the successor key that has been generated.
  std::string fingerprint;  // The successor's, once it has taken over.

  // As the control protocol gives it.
  std::string text() const { return fingerprint.empty() ? fmt::format("{:.2f}", done) : fingerprint; }
};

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
    kafka::check_config(config_.kafka);
    output::check_destinations(config_);
    if (lock_.folder().passphrase) encrypt_submission_key();
    make_subsystems();
    pacer_.start();
    thread_.launch();
    if (sources_) systemd_.emplace(loop_.get(), thread_, host_, lock_.folder());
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
  // Only witnesses need that key, so a failure does not stop the log.
  void encrypt_submission_key() {
    try {
      publish::store_submission_key(lock_.folder(), lock_.folder().passphrase);
    } catch (const Error& error) {
      sealer_.note(Event::warning("submission-key-failed", error.what()));
    }
  }

  // Every subsystem, with what it is given. They are told of each change, and finished, in this order.
  void make_subsystems() {
    uv_loop_t* loop = loop_.get();
    const Folder& folder = lock_.folder();
    const auto seal_event = [this](Event event) { thread_.note(std::move(event)); };
    const auto add = [this](std::unique_ptr<Subsystem> subsystem) {
      if (subsystem) subsystems_.push_back(std::move(subsystem));
    };
    add(make_device_service({loop, folder, host_, thread_, holds_}, batcher_, sealer_, inputs_));
    add(kafka::make_input({loop, config_.kafka, config_.input.max_message, host_, batcher_, thread_},
                          sealer_));
    // Before shipping, which then finds the last checkpoint's attestations.
    add(publish::make_publisher({loop, folder, config_.publish, host_, thread_, holds_}));
    add(output::make_shipping({loop, folder, host_, holds_, seal_event}, config_, thread_, sealer_));
    add(make_retention_service({loop, folder, config_.retention, registry_, host_, thread_, holds_},
                               sealer_));
  }

  void handle(std::string_view request, const Answer& answer) {
    const std::string_view verb = request.substr(0, request.find(' '));
    const std::string argument(request.substr(std::min(request.size(), verb.size() + 1)));
    if (verb == "status") {
      answer({true, argument == "json" ? status().as_json() : status().for_people()});
    } else if (verb == kPingRequest) {
      thread_.run_task([](Pacer&) {}, answer_when_done(answer));
    } else if (verb == "reload") {
      reload(answer);
    } else if (verb == "flush") {
      flush(answer);
    } else if (verb == "evolve") {
      // Even if messages cannot be stored, the key can go.
      flush([=, this](const Outcome&) {
        thread_.run_task(evolve,
                         answer_with(answer, [](std::int64_t period) { return std::to_string(period); }));
      });
    } else if (verb == "rekey") {
      thread_.run_task([=, this](Pacer& pacer) { return rekey(pacer, argument); },
                       answer_with(answer, std::mem_fn(&RekeyProgress::text)));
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

  // Returns the new period.
  static std::int64_t evolve(Pacer& pacer) {
    pacer.close_period();
    return pacer.sealer().signer().period();
  }

  RekeyProgress rekey(Pacer& pacer, const std::string& spec) const {
    const Signer& signer = pacer.sealer().signer();
    const sign::SchemePtr scheme = spec.empty() ? signer.scheme() : registry_.parse(spec);
    require_known_to_verifiers(*scheme, *signer.scheme());
    const double done = pacer.rekey(scheme);
    return {done, done < 1 ? "" : signer.public_key().fingerprint()};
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
        thread_.run_task([](Pacer& pacer) { pacer.do_what_is_due(); }, answer_when_done(finish));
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

  void take_progress() {
    progressed_.clear();
    batcher_.update();
    thread_.complete_tasks();
    const SealingProgress progress = thread_.progress();
    rate_.note(host_.since_boot(), progress.records);
    if (systemd_) systemd_->follow(progress);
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
    if (!control_ || !systemd_) return answer({false, "no ratchetlogd is serving this log just now"});
    systemd_->reloading();
    reload_problem_.clear();
    try {
      take_configuration(load_config(*sources_));
    } catch (const std::exception& error) {
      reload_problem_ = error.what();
    }
    systemd_->reloaded(reload_problem_.empty());
    if (!reload_problem_.empty()) {
      const std::string refusal = "keeping the old configuration: " + reload_problem_;
      thread_.note(Event::warning("configuration-refused", refusal));
      return answer({false, refusal});
    }
    thread_.note(configured_event(config_));
    thread_.run_task([pace = pace_of(config_)](Pacer& pacer) { pacer.set_pace(pace); },
                     answer_when_done(answer));
    if (config_.kafka != kafka_at_start_)
      thread_.note(Event::warning("restart-needed", "the Kafka settings change only at a restart"));
    for (const auto& subsystem : subsystems_) subsystem->reload();
  }

  // All or nothing.
  void take_configuration(Config config) {
    if (config.dir != config_.dir || config.plugins != config_.plugins)
      throw Error("'dir' and 'plugins' change only at a restart");
    if (config.key.passphrase_file != config_.key.passphrase_file)
      throw Error("'key.passphrase_file' changes only at a restart");
    input::ListenerSet::require_use_of_passed_sockets(config.input.listeners);
    output::check_destinations(config);
    const bool metrics_move = config.metrics != config_.metrics;
    std::unique_ptr<MetricsEndpoint> metrics = metrics_move ? open_metrics(config.metrics) : nullptr;
    inputs_.reload(config.input);
    if (metrics_move) metrics_ = std::move(metrics);
    config_ = std::move(config);
  }

  void stop() {
    stop_wakeup_.clear();
    if (!control_) return;
    if (systemd_) systemd_->stopping();
    control_.reset();
    metrics_.reset();
    for (const auto& subsystem : subsystems_) subsystem->stop();
    inputs_.stop([this] { uv_stop(loop_.get()); });
  }

  // In the order of construction: nothing is written until the key, the store and every listener are good.
  Signals signals_{SIGTERM, SIGINT, SIGHUP};
  FolderLock lock_;
  Config config_;
  const KafkaConfig kafka_at_start_ = config_.kafka;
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
  Wakeup progressed_;
  Wakeup stop_wakeup_;
  EventLoop loop_;
  SealingThread thread_{pacer_, progressed_};
  Batcher batcher_{loop_.get(), config_, host_, thread_, sealer_.head().bookmarks};
  Inputs inputs_{loop_.get(), batcher_, config_.input};
  std::unique_ptr<MetricsEndpoint> metrics_ = open_metrics(config_.metrics);
  PruneHolds holds_;
  std::vector<std::unique_ptr<Subsystem>> subsystems_;
  std::unique_ptr<ControlServer> control_ = std::make_unique<ControlServer>(
      loop_.get(), lock_.folder(), batcher_,
      [this](std::string_view request, const Answer& answer) { handle(request, answer); });
  Watch progress_watch_{loop_.get(), progressed_.descriptor(), [this] { take_progress(); }};
  Watch stop_watch_{loop_.get(), stop_wakeup_.descriptor(), [this] { stop(); }};
  Watch signal_watch_{loop_.get(), signals_.descriptor(), [this] { take_signal(); }};
  std::optional<SystemdNotifier> systemd_;  // None in a ratchetlogctl that stands in for the daemon.
  std::map<std::uint64_t, Answer> flushes_;
  std::uint64_t next_flush_ = 0;
};

Service::Service(FolderLock lock, Config config, std::optional<ConfigSources> sources) {
  // A vanished peer and a file size limit are errors to handle, not reasons to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  lock_stack();
  HeapTrimmer::set_policy();
  // Even opening the store takes some room.
  Host host;
  DiskReserve(lock.folder(), host).make_free(DiskReserve::kOneWrite);
  parts_ = std::make_unique<Parts>(std::move(lock), std::move(config), std::move(sources));
}

Service::~Service() = default;

void Service::run() { parts_->run(); }

void Service::request_stop() const { parts_->stop_wakeup().notify(); }

std::vector<std::string> Service::listening() const { return parts_->listening(); }

}  // namespace ratchetlog
