#include "verifier/arbitrate/chain_walk.hpp"

#include <fmt/core.h>

namespace ratchetlog {
namespace {

ChainBasis broken_by(std::string flaw) { return {.flaw = std::move(flaw)}; }

class ChainWalk {
 public:
  ChainWalk(const DeviceHistory& history, bool authority_knows_id) : history_(history) {
    if (authority_knows_id) named_.push_back({history.id(), {ChainBasis::Kind::kAuthority}});
  }

  // Gives the basis of each of the step's requests. Take the steps in order.
  std::vector<ChainBasis> take(std::uint64_t counter, const DeviceHistory::Step& step) {
    if (counter != next_counter_) named_.clear();
    const bool follows_a_request = counter > 0 && !named_.empty();
    if (named_.empty()) {
      for (const SealedKey& stated : step.keys) {
        const bool agrees =
            std::ranges::count(step.keys, stated.key, &SealedKey::key) == std::ssize(step.keys);
        named_.push_back({stated.key, agrees ? pick_up(counter, stated)
                                             : broken_by(fmt::format(
                                                   "the server sealed two keys for request {}", counter))});
      }
    }
    std::vector<ChainBasis> bases;
    for (const SealedRequest& request : step.requests) {
      bases.push_back(basis_of(counter, request, follows_a_request));
      weigh_rivals(counter, request, step, bases.back());
    }
    move_on(counter, step, bases);
    return bases;
  }

 private:
  struct NamedKey {
    Digest key;
    ChainBasis basis;
  };

  // For a key that no request in the history names.
  ChainBasis pick_up(std::uint64_t counter, const SealedKey& stated) const {
    if (counter == 0 && stated.key != history_.id())
      return broken_by("request 0 is not signed with the enrolled key");
    if (counter == 0 && stated.is_enrolment) return {ChainBasis::Kind::kSealedEnrolment, 0, stated.at};
    // Events cannot be redacted, so an enrolment can only have gone with the log's beginning.
    if (last_seq_ < 0 && history_.shows(0) && !history_.ends_before(stated.at.seq))
      return broken_by("the log never enrolled this key under this name");
    const std::uint64_t missing = counter - next_counter_;
    if (static_cast<std::uint64_t>(history_.absent_between(last_seq_, stated.at.seq)) < missing) {
      return broken_by(fmt::format("the log lacks the device's {}, and no prune or redaction explains that",
                                   describe("request", {static_cast<std::int64_t>(next_counter_),
                                                        static_cast<std::int64_t>(counter) - 1})));
    }
    // Nothing shows that an absent record was this device's, so the server may be using another's as cover.
    ChainBasis basis{ChainBasis::Kind::kServersWord, counter, stated.at};
    if (proven_before_) {
      basis.doubt = fmt::format(
          "The device's chain is proven up to a gap, and nothing shows that it ever made request {}",
          counter - 1);
    } else if (!history_.precedes_removal(stated.at, last_seq_ >= 0 && history_.shows(last_seq_))) {
      basis.doubt = fmt::format(
          "The key of request {} was sealed too long after the records before it were removed", counter);
    }
    return basis;
  }

  ChainBasis basis_of(std::uint64_t counter, const SealedRequest& request, bool follows_a_request) const {
    if (named_.empty()) return pick_up(counter, {request.at, request.key});
    const ChainBasis* best = nullptr;
    for (const NamedKey& named : named_) {
      if (named.key == request.key && (best == nullptr || named.basis.kind > best->kind)) best = &named.basis;
    }
    if (best != nullptr) return *best;
    return broken_by(fmt::format("request {} is not signed with the key that {}", counter,
                                 follows_a_request ? fmt::format("request {} named", counter - 1)
                                 : counter == 0    ? "was enrolled"
                                                   : "the server had sealed for it"));
  }

  static void weigh_rivals(std::uint64_t counter, const SealedRequest& request,
                           const DeviceHistory::Step& step, ChainBasis& basis) {
    for (const SealedRequest& rival : step.requests) {
      if (rival.key == request.key && rival.digest != request.digest) basis.reused = counter;
      // The server's word is worth nothing once it has said two things.
      if (rival.key != request.key && basis.kind == ChainBasis::Kind::kServersWord)
        basis = broken_by(fmt::format("the server sealed two requests {}, under different keys", counter));
    }
  }

  void move_on(std::uint64_t counter, const DeviceHistory::Step& step, const std::vector<ChainBasis>& bases) {
    named_.clear();
    if (!step.keys.empty()) {
      next_counter_ = counter;
      last_seq_ = step.keys.front().at.seq;
    }
    for (std::size_t i = 0; i < bases.size(); ++i) {
      if (!step.requests[i].accepted) continue;
      last_seq_ = named_.empty() ? step.requests[i].at.seq : std::min(last_seq_, step.requests[i].at.seq);
      next_counter_ = counter + 1;
      proven_before_ = proven_before_ || bases[i].kind == ChainBasis::Kind::kAuthority;
      named_.push_back({step.requests[i].next_key, bases[i]});
    }
  }

  const DeviceHistory& history_;
  std::uint64_t next_counter_ = 0;  // The first request that has not been seen.
  std::int64_t last_seq_ = -1;      // The record that brought the chain that far.
  std::vector<NamedKey> named_;     // The keys for next_counter_.
  bool proven_before_ = false;      // A request has been traced to the authority's enrolment.
};

}  // namespace

ChainBasis walk_chain(const DeviceHistory& history, const DeviceRequest& disputed, bool authority_knows_id) {
  ChainWalk walk(history, authority_knows_id);
  std::vector<ChainBasis> bases;
  for (const auto& [counter, step] : history.steps()) bases = walk.take(counter, step);

  const std::vector<SealedRequest>& last = history.steps().at(disputed.counter).requests;
  const auto found = std::ranges::find_if(
      last, [digest = disputed.digest(), key = disputed.signing_key()](const SealedRequest& each) {
        return each.digest == digest && each.key == key;
      });
  return bases.at(static_cast<std::size_t>(found - last.begin()));
}

}  // namespace ratchetlog
