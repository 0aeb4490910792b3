// An intruder who holds the whole state folder, and signs whatever he likes with the keys in it.
#pragma once

#include "tests/rig/test_log.hpp"

namespace ratchetlog::test {

class Thief {
 public:
  using Change = std::function<void(Seal&)>;

  // Kills the daemon, if it is running, and takes over at the end of its log.
  explicit Thief(TestLog& log);

  // Removes every seal from this number on, and its records, and goes on from there.
  void cut_from(std::int64_t number);

  // Each seals in the period of his key, with the time given; `change` can edit the seal before he signs.
  void write(const std::string& text, Micros time, const Change& change = {},
             SealKind kind = SealKind::kMessages);
  void close(Micros time, std::optional<Micros> deadline, const Change& change = {});

  // Names a successor that he made himself, after `change` has edited its file, and goes on with it.
  void hand_over(Micros time, const std::function<void(PublicKeyFile&)>& change = {});

  // Removes the records and ordinary seals of the periods before this one, and says so in a seal.
  void prune_before(std::int64_t period, Micros time);

  // Each tries all of these. The first takes up the step key in force where he has cut, and the second makes
  // the log end there with a proof. They return whether that worked.
  bool find_step_key(const std::set<Digest>& candidates);
  bool prove_end(const std::set<Digest>& candidates);

  // His closing seals of empty periods then have no step link, like the daemon's.
  void imitate_idle_log() { imitates_idle_log_ = true; }

  // From here on he signs as version 1.0.0 does.
  void leave_out_step_links() { step_key_.reset(); }

  std::int64_t period() const { return signer_.period(); }
  void pretend_clock_never_stepped() { head_.next.time = 0; }
  void skip_period() { signer_.update(); }

 private:
  void commit(SealDraft draft, const Change& change);

  TestLog& log_;
  Signer signer_;
  std::optional<StepKey> step_key_;
  bool imitates_idle_log_ = false;
  ChainHead head_;
};

}  // namespace ratchetlog::test
