#include "daemon/input/file/pipe_start.hpp"

#include <chrono>
#include <span>

namespace ratchetlog {
namespace {

class HeldPieces : public Source {
 public:
  HeldPieces(std::span<const std::string> pieces, bool are_all) : pieces_(pieces), are_all_(are_all) {}

  std::string_view next() override {
    if (pieces_.empty() && !are_all_) throw BadInput("the rest has not come yet");
    return pieces_.empty() ? std::string_view() : std::exchange(pieces_, pieces_.subspan(1)).front();
  }

 private:
  std::span<const std::string> pieces_;
  bool are_all_;
};

}  // namespace

PipeStart::PipeStart(std::unique_ptr<InputFile> pipe) : pipe_(std::move(pipe)) {
  using std::chrono::steady_clock;
  constexpr std::size_t kMostHeld = 16 << 20;
  steady_clock::time_point deadline;
  for (std::size_t held = 0; held < kMostHeld;) {
    const std::string_view piece = pipe_->next();
    ended_ = piece.empty();
    if (ended_) return;
    if (held == 0) deadline = steady_clock::now() + std::chrono::seconds(1);
    held += pieces_.emplace_back(piece).size();
    const Micros left =
        std::chrono::duration_cast<std::chrono::microseconds>(deadline - steady_clock::now()).count();
    if (!pipe_->is_ready_within(left > 0 ? left : 0)) return;
  }
}

std::unique_ptr<Source> PipeStart::copy() const { return std::make_unique<HeldPieces>(pieces_, ended_); }

std::string_view PipeStart::next() {
  if (pieces_given_ < pieces_.size()) return pieces_[pieces_given_++];
  return pipe_->next();
}

}  // namespace ratchetlog
