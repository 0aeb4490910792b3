// The RecordSink of a running daemon: gathers records into batches, by size and delay, for the sealing
// thread.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/pipeline/loss_counter.hpp"
#include "daemon/pipeline/masker.hpp"
#include "daemon/pipeline/record_sink.hpp"
#include "daemon/pipeline/sealing_thread.hpp"

namespace ratchetlog {

class Batcher : public RecordSink {
 public:
  // `config` is read as it stands at each use.
  Batcher(uv_loop_t* loop, const Config& config, const Clock& clock, SealingThread& thread,
          Bookmarks bookmarks);

  Micros now() const override { return clock_.wall(); }
  void deliver(const Record& record) override;
  bool has_room() const override;
  void when_room(std::function<void()> resume) override;
  void when_durable(std::function<void()> done) override;
  void when_numbered(std::size_t count, std::function<void(const Seqs&)> done) override;
  void prove(Seqs seqs, std::function<void(const Proofs&)> done) override;
  void hurry() override;
  void count_dropped(std::string_view cause, std::uint64_t messages) override {
    losses_.count_dropped(cause, messages);
  }
  void count_refused(std::string_view cause) override { losses_.count_refused(cause); }
  void report(std::string_view kind, std::string text) override;
  void set_bookmark(std::string_view name, std::string_view place) override;
  std::optional<std::string> bookmark(std::string_view name) const override;

  // Catches up with the sealing thread, and calls back whoever waited for that.
  void update();

  void submit_open_batch();

  LossCounter& losses() { return losses_; }

 private:
  struct Waiter {
    std::uint64_t batches;  // Done when this many are sealed.
    std::function<void()> done;
  };

  // Its records are counted like `delivered_`.
  struct NumberWaiter {
    std::uint64_t first;
    std::uint64_t end;
    std::shared_ptr<Seqs> seqs;
  };

  void hand_out_numbers();
  bool is_urgent(const Record& record) const;
  const Record& masked(const Record& record);

  const Config& config_;
  const Clock& clock_;
  SealingThread& thread_;
  LossCounter losses_;
  Masker masker_{config_.input.mask};
  Micros mask_warning_due_at_ = 0;
  Timer delay_;
  Timer next_turn_;
  Bookmarks bookmarks_;
  std::vector<Batch::Bookmark> moved_;
  Batch open_;
  Micros opened_at_ = 0;
  std::optional<Micros> submitted_at_;  // When the last batch was.
  std::size_t expected_size_ = 0;
  bool hurried_ = false;
  std::uint64_t submitted_ = 0;
  std::uint64_t delivered_ = 0;  // Records, since the start.
  std::uint64_t numbered_ = 0;   // Those of them whose numbers are known.
  std::deque<NumberWaiter> awaiting_numbers_;
  SealingProgress progress_;
  std::deque<Waiter> awaiting_durability_;
  std::vector<std::function<void()>> awaiting_room_;
};

}  // namespace ratchetlog
