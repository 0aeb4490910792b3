#include "daemon/retention/retention_service.hpp"

#include <sys/stat.h>

#include <future>

#include "daemon/retention/archive.hpp"
#include "daemon/retention/orders.hpp"
#include "daemon/retention/pruner.hpp"
#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"

namespace ratchetlog {
namespace {

std::string describe_nothing_pruned(const PruneOutcome& outcome) {
  if (!outcome.waiting.empty()) return "nothing was pruned";
  if (!outcome.next_due)
    return "nothing was pruned, as the only records left are in the period that is still open";
  return "nothing was pruned, as no record is old enough; the next period is due at " +
         format_for_people(*outcome.next_due);
}

std::string describe_placed_hold(const std::optional<std::string>& replaced) {
  return "nothing will be pruned or redacted until 'ratchetlogctl release'" +
         (replaced ? ", which also ends the hold that this one replaces: " + *replaced : "");
}

std::string describe_released_hold(const std::optional<std::string>& reason) {
  return reason ? "released the legal hold: " + *reason : "there is no legal hold";
}

bool are_on_one_disk(const std::filesystem::path& one, const std::filesystem::path& other) {
  struct stat first {};
  struct stat second {};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 && first.st_dev == second.st_dev;
}

class RetentionService : public Subsystem {
 public:
  RetentionService(const RetentionNeeds& needs, const Sealer& sealer)
      : needs_(needs),
        log_name_(sealer.signer().public_key().name),
        min_retention_(sealer.signer().public_key().policy.min_retention),
        pruned_before_(sealer.head().pruned_before.value_or(0)) {
    if (const auto refusal = refusal_of_retention()) throw Error("{}", *refusal);
    remove_drafts();
    timer_.start(0);
  }

  ~RetentionService() override { end_round(); }

  bool handle(std::string_view verb, const std::string& argument, const Answer& answer) override {
    const Folder& folder = needs_.folder;
    Host& host = needs_.host;
    SealingThread& thread = needs_.thread;
    if (verb == "prune" || verb == "prune-damaged") {
      ask_for_prune({digest_from_hex(argument), verb == "prune-damaged", answer});
    } else if (verb == "redact-copy") {
      thread.run_task(
          [&folder, argument](Pacer& pacer) { permit_redaction_of_copy(pacer, folder, argument); },
          answer_when_done(answer));
    } else if (verb == "hold") {
      thread.run_task([&folder, &host,
                       argument](Pacer& pacer) { return place_legal_hold(pacer, folder, host, argument); },
                      answer_with(answer, describe_placed_hold));
    } else if (verb == "release") {
      thread.run_task([&folder, &host](Pacer& pacer) { return release_legal_hold(pacer, folder, host); },
                      answer_with(answer, describe_released_hold));
    } else if (verb == "redact" && round_.valid() && needs_.config.archive) {
      // The archive that is being written may have the text already.
      after_round_.emplace_back([=, this] { handle("redact", argument, answer); });
    } else if (verb == "redact") {
      thread.run_task(
          [&folder, argument](Pacer& pacer) { return carry_out_redaction(pacer, folder, argument); },
          answer_with(answer, std::mem_fn(&RedactionResult::text)));
    } else {
      return false;
    }
    return true;
  }

  void follow(const SealingProgress& progress) override {
    const bool was_out_of_room = std::exchange(is_out_of_room_, progress.out_of_room);
    if (is_out_of_room_ && !was_out_of_room) begin_round();
  }

  void reload() override {
    if (!round_.valid()) remove_drafts();
    if (const auto refusal = refusal_of_retention())
      needs_.thread.note(Event::warning("retention-refused", *refusal + "; keeping to the latter"));
    timer_.start(0);
  }

  void describe(std::vector<StatusField>& fields) const override {
    const std::optional<std::string> hold = legal_hold_of(needs_.folder);
    const std::optional<Micros> age = needs_.config.age;
    const bool waits = age && !hold && !waiting_.empty();
    fields.push_back({"pruned_before_period", "Retention", pruned_before_.load(),
                      !age ? ""
                           : fmt::format("{}; {}", format_duration(*age),
                                         pruned_before_ == 0 ? "nothing is pruned yet"
                                                             : fmt::format("periods before {} are pruned",
                                                                           pruned_before_.load()))});
    fields.push_back({"pruning_waits", "Pruning", waits, waits ? "waits: " + waiting_ : ""});
    fields.push_back({"pruning_doubts_clock", "", waits && doubts_clock_});
    fields.push_back({"pruning_problem"});
    if (waits) fields.back().value = waiting_;
    fields.push_back({"legal_hold", "Legal hold", hold.has_value(), hold.value_or("")});
  }

  void stop() override { is_stopping_ = true; }
  void finish(Sealer& /*sealer*/) override { end_round(); }

 private:
  struct PruneRequest {
    std::optional<Digest> accepted;
    bool keeps_damage;
    Answer answer;
  };

  std::optional<std::string> refusal_of_retention() const {
    const std::optional<Micros> age = needs_.config.age;
    if (!age || *age >= min_retention_) return std::nullopt;
    return fmt::format("store.retention is {}, but the public key pins a minimum of {}",
                       format_duration(*age), format_duration(min_retention_));
  }

  void remove_drafts() const {
    if (const auto& archive = needs_.config.archive) remove_archive_drafts(*archive, log_name_);
  }

  // So that a sender does not take the room that a person adds for the archive.
  void tell_of_failed_archive(std::optional<std::uint64_t> free) {
    if (std::exchange(archive_failed_at_, free) == free) return;
    needs_.thread.run_task([free](Pacer& pacer) { pacer.space().set_archive_failed_at(free); });
  }

  // Attempts that fail take at most a tenth of the time.
  Micros pause_before_next_round() const {
    const Micros usual = std::clamp(prune_step(needs_.config.age.value_or(0)) / 4, kSecond / 2, 10 * kMinute);
    const Micros rest = waiting_.empty() ? 0 : 10 * (needs_.host.since_boot() - round_began_);
    return is_out_of_room_ ? std::min(usual, std::max(kSecond, rest)) : usual;
  }

  void ask_for_prune(PruneRequest request) {
    if (request.keeps_damage && !needs_.config.archive)
      return request.answer({false, "--keep-damaged needs store.archive, to have a place to keep it"});
    requests_.push_back(std::move(request));
    begin_round();
  }

  void begin_round() {
    if (round_.valid() || is_stopping_) return;
    if (!needs_.config.age) {
      for (const PruneRequest& request : std::exchange(requests_, {}))
        request.answer({true, "nothing to prune: store.retention is forever"});
      return tell_of_failed_archive(std::nullopt);
    }
    PruneOrder order{
        .config = needs_.config, .by_hand = !requests_.empty(), .is_out_of_room = is_out_of_room_};
    round_began_ = needs_.host.since_boot();
    std::error_code unknown;
    free_before_round_ = std::filesystem::space(needs_.folder.path, unknown).available;
    order.holds = needs_.holds;
    if (order.by_hand) {
      order.accepted = requests_.front().accepted;
      order.keeps_damage = requests_.front().keeps_damage;
      answer_ = std::move(requests_.front().answer);
      requests_.pop_front();
    }
    round_ = std::async(std::launch::async, [this, order] {
      const std::unique_ptr<const Wakeup, void (*)(const Wakeup*)> notify_at_end(
          &wakeup_, [](const Wakeup* wakeup) { wakeup->notify(); });
      return pruner_.run(order);
    });
  }

  void take_outcome() {
    wakeup_.clear();
    if (!round_.valid()) return;
    PruneOutcome outcome;
    bool may_lack_room = false;
    try {
      outcome = round_.get();
    } catch (const std::exception& error) {
      outcome.waiting = error.what();
      const auto& archive = needs_.config.archive;
      std::error_code unknown;
      // Without room, even the archive's folder may not have been made.
      may_lack_room = archive && (are_on_one_disk(*archive, needs_.folder.path) ||
                                  !std::filesystem::exists(*archive, unknown));
    }
    if (is_stopping_) return;
    for (const auto& request : std::exchange(after_round_, {})) request();
    tell_of_failed_archive(may_lack_room ? std::optional(free_before_round_) : std::nullopt);
    const bool doubted_clock = std::exchange(doubts_clock_, outcome.doubts_clock);
    if (!outcome.waiting.empty() && (waiting_.empty() || doubts_clock_ != doubted_clock))
      needs_.thread.note(Event::warning("pruning-waits", "pruning waits: " + outcome.waiting));
    waiting_ = outcome.waiting;
    if (const Answer answer = std::exchange(answer_, {})) {
      const std::string done = outcome.done.empty() ? describe_nothing_pruned(outcome) : outcome.done;
      answer(waiting_.empty() ? Outcome{true, done}
                              : Outcome{false, fmt::format("{}; pruning waits: {}", done, waiting_)});
    }
    timer_.start(requests_.empty() ? pause_before_next_round() : 0);
  }

  // The sealing thread does every task until it ends, and end_round() comes only after that.
  void with_sealer(const std::function<void(Pacer&)>& work) {
    keep_going();
    const auto task = std::make_shared<std::packaged_task<void(Pacer&)>>([&](Pacer& pacer) {
      if (is_stopping_) throw Error("the daemon is stopping");
      work(pacer);
      pruned_before_ = pacer.sealer().head().pruned_before.value_or(0);
    });
    std::future<void> done = task->get_future();
    needs_.thread.run_task([task](Pacer& pacer) { (*task)(pacer); });
    while (done.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
      if (is_over_) throw Error("the daemon has stopped");
    }
    done.get();
  }

  void keep_going() const {
    if (is_stopping_) throw Error("the daemon is stopping");
  }

  void end_round() {
    is_stopping_ = is_over_ = true;
    if (round_.valid()) round_.wait();
  }

  const RetentionNeeds needs_;
  std::string log_name_;
  Micros min_retention_;
  std::atomic<std::int64_t> pruned_before_;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> is_over_ = false;
  Pruner pruner_{needs_.folder, needs_.host, needs_.registry, [this](const auto& work) { with_sealer(work); },
                 [this] { keep_going(); }};
  Wakeup wakeup_;
  Watch watch_{needs_.loop, wakeup_.descriptor(), [this] { take_outcome(); }};
  Timer timer_{needs_.loop, [this] { begin_round(); }};
  std::deque<PruneRequest> requests_;
  std::vector<std::function<void()>> after_round_;
  Answer answer_;
  std::string waiting_;
  bool doubts_clock_ = false;
  bool is_out_of_room_ = false;
  Micros round_began_ = 0;
  std::uint64_t free_before_round_ = 0;
  std::optional<std::uint64_t> archive_failed_at_;
  std::future<PruneOutcome> round_;
};

}  // namespace

std::unique_ptr<Subsystem> make_retention_service(const RetentionNeeds& needs, const Sealer& sealer) {
  return std::make_unique<RetentionService>(needs, sealer);
}

}  // namespace ratchetlog
