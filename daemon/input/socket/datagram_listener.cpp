#include "daemon/input/socket/datagram_listener.hpp"

#include <linux/sock_diag.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "schema/base/decimal.hpp"

namespace ratchetlog::input {
namespace {

constexpr unsigned kDatagramsPerRead = 64;

// Less than the kernel charges a socket for a datagram besides its bytes, so backlog() errs upwards.
constexpr std::uint64_t kDatagramOverhead = 256;

// A Unix socket's queue is charged to the senders, and cannot be measured from this end.
constexpr std::uint64_t kUnmeasuredBacklog = 32 << 20;

std::array<std::uint32_t, SK_MEMINFO_VARS> memory_info(const Descriptor& socket) {
  std::array<std::uint32_t, SK_MEMINFO_VARS> info{};
  socklen_t size = sizeof info;
  getsockopt(socket.get(), SOL_SOCKET, SO_MEMINFO, info.data(), &size);
  return info;
}

// The kernel's count of drops lasts as long as the socket, which may outlast the daemon. So how much of it
// has been reported is kept in the socket too, as the seconds of a send timeout: nothing is ever sent on it.
std::uint32_t drops_reported(const Descriptor& socket) {
  timeval note{};
  socklen_t size = sizeof note;
  getsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &note, &size);
  return static_cast<std::uint32_t>(note.tv_sec);
}

void set_drops_reported(const Descriptor& socket, std::uint32_t drops) {
  const timeval note{static_cast<time_t>(drops), 0};
  setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &note, sizeof note);
}

}  // namespace

// What one recvmmsg fills. Pages that no datagram reaches take no memory.
struct DatagramListener::Slots {
  struct Slot {
    iovec bytes{};
    SocketAddress sender;
    // Room for the credentials alone: the kernel then closes any descriptors that were sent along.
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
  };

  std::size_t max_message;
  std::unique_ptr<char[]> memory = std::make_unique_for_overwrite<char[]>(kDatagramsPerRead * max_message);
  std::array<Slot, kDatagramsPerRead> slots{};
  std::array<mmsghdr, kDatagramsPerRead> headers{};
  unsigned used = kDatagramsPerRead;

  explicit Slots(std::size_t size) : max_message(size) {}

  void receive(const Descriptor& socket) {
    for (unsigned i = 0; i < used; ++i) {
      Slot& slot = slots[i];
      slot.bytes = {&memory[i * max_message], max_message};
      headers[i].msg_hdr = {
          &slot.sender, sizeof slot.sender, &slot.bytes, 1, slot.control.data(), slot.control.size(), 0};
    }
    // MSG_TRUNC asks for the true length of a datagram that does not fit.
    used = static_cast<unsigned>(
        std::max(0, recvmmsg(socket.get(), headers.data(), kDatagramsPerRead, MSG_TRUNC, nullptr)));
  }
};

DatagramListener::DatagramListener(InputContext& context, BoundSocket socket,
                                   std::shared_ptr<ListenerPolicy> policy)
    : context_(context),
      socket_(std::move(socket)),
      policy_(std::move(policy)),
      watch_(context.loop, socket_.descriptor.get(),
             [this] {
               if (!is_local() && !drop_check_.running()) drop_check_.start(kSecond);
               context_.scheduler.wake(*this);
             }),
      drop_check_(context.loop,
                  [this] {
                    count_kernel_drops();
                    if (is_queued()) drop_check_.start(kSecond);
                  }),
      drops_counted_(drops_reported(socket_.descriptor)) {}

DatagramListener::~DatagramListener() = default;

void DatagramListener::catch_up(Sources& sources) {
  count_kernel_drops();
  sources.push_back(shared_from_this());
}

void DatagramListener::retire() {
  // From here on a local sender gets an error, instead of a place in a queue that nobody reads.
  if (is_local() && !socket_.passed) shutdown(socket_.descriptor.get(), SHUT_RD);
  for (std::uint64_t left = backlog(); left > 0;) {
    const std::uint64_t amount = read_some();
    left = amount == 0 ? 0 : left - std::min(left, amount);
  }
  count_kernel_drops();
}

void DatagramListener::reconfigure(std::shared_ptr<ListenerPolicy> policy) {
  policy_ = std::move(policy);
  peer_.clear();
  if (socket_.passed) return;  // Its unit sets the mode and the buffer, with privileges that we lack.
  if (is_local()) return socket_.file->set_mode(policy_->config().mode);
  // Only a privileged process may go beyond net.core.rmem_max.
  const int size = static_cast<int>(policy_->config().receive_buffer);
  if (!set_option(socket_.descriptor, SOL_SOCKET, SO_RCVBUFFORCE, size)) {
    set_option(socket_.descriptor, SOL_SOCKET, SO_RCVBUF, size);
  }
}

std::uint64_t DatagramListener::read_some() {
  const std::size_t max_message = context_.limits.max_message;
  if (!slots_ || slots_->max_message != max_message) slots_ = std::make_unique<Slots>(max_message);
  slots_->receive(socket_.descriptor);

  const Micros now = context_.sink.now();
  std::uint64_t amount = 0;
  for (unsigned i = 0; i < slots_->used; ++i) {
    const Slots::Slot& slot = slots_->slots[i];
    const std::size_t length = slots_->headers[i].msg_len;
    amount += length + kDatagramOverhead;
    if (is_local()) {
      name_local_sender(slots_->headers[i].msg_hdr);
    } else if (!admit(slot.sender)) {
      context_.sink.count_dropped(cause::kNotAllowed, 1);
      context_.explain(cause::kNotAllowed, peer_);
      continue;
    }
    const std::string_view bytes(static_cast<const char*>(slot.bytes.iov_base),
                                 std::min(length, max_message));
    policy_->deliver(context_.sink, {bytes, length > max_message ? length : 0}, peer_, now);
  }
  return amount;
}

std::uint64_t DatagramListener::backlog() {
  if (!has_input(socket_.descriptor.get())) return 0;
  const std::uint64_t charged = is_local() ? 0 : memory_info(socket_.descriptor)[SK_MEMINFO_RMEM_ALLOC];
  return charged > 0 ? charged : kUnmeasuredBacklog;
}

void DatagramListener::name_local_sender(msghdr& header) {
  const cmsghdr* control = CMSG_FIRSTHDR(&header);
  if (control == nullptr || control->cmsg_type != SCM_CREDENTIALS) return peer_.clear();
  ucred sender{};
  std::memcpy(&sender, CMSG_DATA(control), sizeof sender);
  if (!peer_.empty() && std::memcmp(&sender, &last_credentials_, sizeof sender) == 0) return;
  last_credentials_ = sender;
  peer_.clear();
  append_decimal(peer_, "pid=", static_cast<std::uint64_t>(sender.pid));
  append_decimal(peer_, " uid=", sender.uid);
  append_decimal(peer_, " gid=", sender.gid);
}

bool DatagramListener::admit(const SocketAddress& sender) {
  if (peer_.empty() || sender != last_address_) {
    last_address_ = sender;
    last_admitted_ = policy_->admits(sender.ip());
    sender.write_to(peer_);
  }
  return last_admitted_;
}

void DatagramListener::count_kernel_drops() {
  if (is_local()) return;  // A full Unix socket holds its senders back.
  const std::uint32_t drops = memory_info(socket_.descriptor)[SK_MEMINFO_DROPS];
  if (drops == drops_counted_) return;
  context_.sink.count_dropped(cause::kKernelDrop, drops - drops_counted_);
  drops_counted_ = drops;
  set_drops_reported(socket_.descriptor, drops);
}

std::shared_ptr<Listener> open_datagram_listener(ListenerParts parts) {
  return std::make_shared<DatagramListener>(parts.context, std::move(parts.socket), std::move(parts.policy));
}

}  // namespace ratchetlog::input
