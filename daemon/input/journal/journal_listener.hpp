// Follows a journal. Positions are committed with each entry's record, so after any stop or crash it goes
// on with the next entry. Entries that cannot be read any more are reported as a gap.
#pragma once

#include <string>

#include "daemon/input/common/input_context.hpp"
#include "daemon/input/common/listener.hpp"
#include "daemon/input/journal/merger.hpp"

namespace ratchetlog::input {

class JournalListener final : public Listener, public Source {
 public:
  JournalListener(InputContext& context, const ListenerConfig& config);

  void catch_up(Sources& sources) override;
  void retire() override;
  void reconfigure(std::shared_ptr<ListenerPolicy> /*policy*/) override {}

  std::uint64_t read_some() override;
  std::uint64_t backlog() override;
  void mute(bool muted) override { watch_.want_input(!muted); }
  void fail() override;

 private:
  std::uint64_t step(Micros now);

  InputContext& context_;
  std::string url_;  // The peer of its records.
  JournalMerger journal_;
  JournalEntry entry_;
  Watch watch_;
  Timer look_again_;
  bool at_end_ = false;
};

}  // namespace ratchetlog::input
