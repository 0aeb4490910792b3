#include "daemon/output/forward/send/tcp_window.hpp"

namespace ratchetlog::forward {

void TcpWindow::add(std::int64_t seal, std::int64_t end_seq, std::uint64_t offset, Micros now) {
  writes_.push_back({seal, end_seq, offset, now});
}

std::optional<std::int64_t> TcpWindow::advance(std::uint64_t offset, Micros now) {
  while (!is_acknowledged() && writes_[acknowledged_].offset <= offset) writes_[acknowledged_++].time = now;
  const bool is_stalled = !is_acknowledged() && now - writes_[acknowledged_].time >= kStall;
  const auto may_be_buffered = [&](const Write& write) { return write.offset + resend_ > offset; };

  std::optional<std::int64_t> end_seq;
  for (; confirmed_ < acknowledged_; ++confirmed_) {
    const Write& write = writes_[confirmed_];
    if (now - write.time < confirm_after_ || (is_stalled && may_be_buffered(write))) break;
    end_seq = write.end_seq;
  }
  for (; confirmed_ > 0; --confirmed_, --acknowledged_) {
    if (may_be_buffered(writes_.front()) && now - writes_.front().time < kLongestDoubt) break;
    writes_.pop_front();
  }
  return end_seq;
}

std::optional<std::int64_t> TcpWindow::first_doubted_seal(Micros now) const {
  for (std::size_t index = 0; index < confirmed_; ++index) {
    if (now - writes_[index].time < kLongestDoubt) return writes_[index].seal;
  }
  return std::nullopt;
}

}  // namespace ratchetlog::forward
