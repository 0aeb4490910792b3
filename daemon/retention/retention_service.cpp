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

bool are_on_one_disk(const std::filesystem::path& one, const std::filesystem::path& other) {
  struct stat first {};
  struct stat second {};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 && first.st_dev == second.st_dev;
}

class RetentionService : public Subsystem {
 public:
  RetentionService(const SubsystemContext& context, const Sealer& sealer)
      : context_(context),
        log_name_(sealer.signer().public_key().name),
        min_retention_(sealer.signer().public_key().policy.min_retention),
        pruned_before_(sealer.head().pruned_before.value_or(0)) {
    if (const auto refusal = refusal_of_retention()) throw Error("{}", *refusal);
    remove_drafts();
    timer_.start(0);
  }

  ~RetentionService() override { end_round(); }

  bool handle(std::string_view verb, const std::string& argument, const Answer& answer) override {
    const auto as_task = [&](auto work) {
      context_.thread.submit({[=, this](Pacer& pacer) { return work(pacer, context_, argument); }, answer});
    };
    if (verb == "prune" || verb == "prune-damaged") {
      ask_for_prune({digest_from_hex(argument), verb == "prune-damaged", answer});
    } else if (verb == "redact-copy") {
      as_task(permit_redaction_of_copy);
    } else if (verb == "hold") {
      as_task(place_legal_hold);
    } else if (verb == "release") {
      as_task(release_legal_hold);
    } else if (verb == "redact" && round_.valid() && context_.config.retention.archive) {
      // The archive that is being written may have the text already.
      after_round_.emplace_back([=, this] { handle("redact", argument, answer); });
    } else if (verb == "redact") {
      as_task(carry_out_redaction);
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
      context_.batcher.report("retention-refused", *refusal + "; keeping to the latter");
    timer_.start(0);
  }

  void describe(std::vector<StatusField>& fields) const override {
    const std::optional<std::string> hold = legal_hold_of(context_.folder);
    const std::optional<Micros> age = context_.config.retention.age;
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
  struct Wish {
    std::optional<Digest> accepted;
    bool keeps_damage;
    Answer answer;
  };

  std::optional<std::string> refusal_of_retention() const {
    const std::optional<Micros> age = context_.config.retention.age;
    if (!age || *age >= min_retention_) return std::nullopt;
    return fmt::format("store.retention is {}, but the public key pins a minimum of {}",
                       format_duration(*age), format_duration(min_retention_));
  }

  void remove_drafts() const {
    if (const auto& archive = context_.config.retention.archive) remove_archive_drafts(*archive, log_name_);
  }

  // So that a sender does not take the room that a person adds for the archive.
  void tell_of_failed_archive(std::optional<std::uint64_t> free) {
    if (std::exchange(archive_failed_at_, free) == free) return;
    context_.thread.submit(SealingThread::SealerTask{[free](Pacer& pacer) {
      pacer.space().set_archive_failed_at(free);
      return std::string();
    }});
  }

  // Attempts that fail take at most a tenth of the time.
  Micros pause_before_next_round() const {
    const Micros usual =
        std::clamp(prune_step(context_.config.retention.age.value_or(0)) / 4, kSecond / 2, 10 * kMinute);
    const Micros rest = waiting_.empty() ? 0 : 10 * (context_.host.since_boot() - round_began_);
    return is_out_of_room_ ? std::min(usual, std::max(kSecond, rest)) : usual;
  }

  void ask_for_prune(Wish wish) {
    if (wish.keeps_damage && !context_.config.retention.archive)
      return wish.answer({false, "--keep-damaged needs store.archive, to have a place to keep it"});
    wishes_.push_back(std::move(wish));
    begin_round();
  }

  void begin_round() {
    if (round_.valid() || is_stopping_) return;
    if (!context_.config.retention.age) {
      for (const Wish& wish : std::exchange(wishes_, {}))
        wish.answer({true, "nothing to prune: store.retention is forever"});
      return tell_of_failed_archive(std::nullopt);
    }
    PruneOrder order{
        .config = context_.config.retention, .by_hand = !wishes_.empty(), .is_out_of_room = is_out_of_room_};
    round_began_ = context_.host.since_boot();
    std::error_code unknown;
    free_before_round_ = std::filesystem::space(context_.folder.path, unknown).available;
    for (const auto& hold : context_.holds)
      order.first_seal_needed = std::min(order.first_seal_needed, hold.second);
    if (order.by_hand) {
      order.accepted = wishes_.front().accepted;
      order.keeps_damage = wishes_.front().keeps_damage;
      answer_ = std::move(wishes_.front().answer);
      wishes_.pop_front();
    }
    round_ = std::async(std::launch::async, [this, order] {
      const std::unique_ptr<const Wakeup, void (*)(const Wakeup*)> ring_at_end(
          &bell_, [](const Wakeup* bell) { bell->ring(); });
      return pruner_.run(order);
    });
  }

  void take_outcome() {
    bell_.answer();
    if (!round_.valid()) return;
    PruneOutcome outcome;
    bool may_lack_room = false;
    try {
      outcome = round_.get();
    } catch (const std::exception& error) {
      outcome.waiting = error.what();
      const auto& archive = context_.config.retention.archive;
      std::error_code unknown;
      // Without room, even the archive's folder may not have been made.
      may_lack_room = archive && (are_on_one_disk(*archive, context_.folder.path) ||
                                  !std::filesystem::exists(*archive, unknown));
    }
    if (is_stopping_) return;
    for (const auto& request : std::exchange(after_round_, {})) request();
    tell_of_failed_archive(may_lack_room ? std::optional(free_before_round_) : std::nullopt);
    const bool doubted_clock = std::exchange(doubts_clock_, outcome.doubts_clock);
    if (!outcome.waiting.empty() && (waiting_.empty() || doubts_clock_ != doubted_clock))
      context_.batcher.report("pruning-waits", "pruning waits: " + outcome.waiting);
    waiting_ = outcome.waiting;
    if (const Answer answer = std::exchange(answer_, {})) {
      const std::string done = outcome.done.empty() ? describe_nothing_pruned(outcome) : outcome.done;
      answer(waiting_.empty() ? Outcome{true, done}
                              : Outcome{false, fmt::format("{}; pruning waits: {}", done, waiting_)});
    }
    timer_.start(wishes_.empty() ? pause_before_next_round() : 0);
  }

  // The sealing thread does every chore until it ends, and end_round() comes only after that.
  void with_sealer(const std::function<void(Pacer&)>& work) {
    keep_going();
    const auto task = std::make_shared<std::packaged_task<void(Pacer&)>>([&](Pacer& pacer) {
      if (is_stopping_) throw Error("the daemon is stopping");
      work(pacer);
      pruned_before_ = pacer.sealer().head().pruned_before.value_or(0);
    });
    std::future<void> done = task->get_future();
    context_.thread.submit(SealingThread::SealerTask{[task](Pacer& pacer) {
      (*task)(pacer);
      return std::string();
    }});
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

  const SubsystemContext& context_;
  std::string log_name_;
  Micros min_retention_;
  std::atomic<std::int64_t> pruned_before_;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> is_over_ = false;
  Pruner pruner_{context_.folder, context_.host, context_.registry,
                 [this](const auto& work) { with_sealer(work); }, [this] { keep_going(); }};
  Wakeup bell_;
  input::Watch watch_{context_.loop, bell_.descriptor(), [this] { take_outcome(); }};
  input::Timer timer_{context_.loop, [this] { begin_round(); }};
  std::deque<Wish> wishes_;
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

std::unique_ptr<Subsystem> make_retention_service(const SubsystemContext& context, Sealer& sealer) {
  return std::make_unique<RetentionService>(context, sealer);
}

}  // namespace ratchetlog
