#include "daemon/control/client.hpp"

#include <poll.h>

#include <array>
#include <cerrno>

#include "schema/base/duration.hpp"
#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kUploadBlock = 128 * 1024;

// Time is counted in these, so that a client that was itself suspended does not blame the daemon.
constexpr Micros kWaitStep = 250 * kMillisecond;

// Not open if no daemon is there.
Descriptor try_connect(const Folder& folder) {
  const ControlAddress address(folder);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (socket && connect(socket.get(), address.get(), ControlAddress::size()) == 0) return socket;
  if (errno == ENOENT || errno == ECONNREFUSED) return Descriptor();
  if (errno == EAGAIN)
    throw Error("{}: the daemon takes no more requests; it is stopped or stuck", folder.path.string());
  fail_on(folder.control_socket());
}

Descriptor connect_to_daemon(const Folder& folder) {
  Descriptor socket = try_connect(folder);
  if (!socket) {
    folder.require_log();
    throw Error("{}: no daemon is running on this log", folder.path.string());
  }
  return socket;
}

bool becomes_ready(const Descriptor& socket, short event, Micros within) {
  pollfd awaited{socket.get(), event, 0};
  return poll(&awaited, 1, static_cast<int>(within / kMillisecond)) > 0;
}

// A request may take any time, as long as the daemon answers pings meanwhile.
void wait_for_daemon(const Descriptor& socket, short event, const Folder& folder, Micros timeout) {
  Descriptor ping;
  for (Micros silence = kWaitStep; !becomes_ready(socket, event, kWaitStep); silence += kWaitStep) {
    if (!ping) {
      ping = try_connect(folder);
      const std::string line = fmt::format("{}\n", kPingRequest);
      if (ping) send(ping.get(), line.data(), line.size(), MSG_NOSIGNAL);
    } else if (becomes_ready(ping, POLLIN, 0)) {
      ping = Descriptor();
      silence = 0;
    }
    if (silence >= timeout) {
      throw Error(
          "{}: the daemon has not answered for {}, so it is stopped or stuck; if it had begun this request, "
          "it may yet finish it",
          folder.path.string(), format_duration(timeout));
    }
  }
}

// False if the daemon has hung up.
bool send_all(const Descriptor& socket, Bytes bytes, const Folder& folder, Micros timeout) {
  while (!bytes.empty()) {
    wait_for_daemon(socket, POLLOUT, folder, timeout);
    const ssize_t sent = send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR && errno != EAGAIN) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
  return true;
}

std::string await_answer(const Descriptor& socket, const Folder& folder, Micros timeout) {
  std::string answer;
  std::array<char, 4096> block;
  for (;;) {
    wait_for_daemon(socket, POLLIN, folder, timeout);
    const ssize_t size = recv(socket.get(), block.data(), block.size(), 0);
    if (size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN)) break;
    answer.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  }
  const Outcome outcome =
      decode_answer(answer).value_or(Outcome{false, "the daemon hung up without an answer"});
  if (!outcome.ok) throw Error("{}: {}", folder.path.string(), outcome.text);
  return outcome.text;
}

}  // namespace

std::string ask_daemon(const Folder& folder, std::string_view request, Micros timeout) {
  const Descriptor socket = connect_to_daemon(folder);
  send_all(socket, bytes_of(std::string(request) + "\n"), folder, timeout);
  return await_answer(socket, folder, timeout);
}

bool daemon_is_listening(const Folder& folder) { return static_cast<bool>(try_connect(folder)); }

RecordUpload::RecordUpload(Folder folder) : folder_(std::move(folder)), socket_(connect_to_daemon(folder_)) {
  pending_.bytes(bytes_of(kUploadRequest)).bytes(bytes_of("\n"));
}

void RecordUpload::add(const Record& record) {
  encode_uploaded(pending_, record);
  if (pending_.view().size() >= kUploadBlock) send_pending();
}

void RecordUpload::finish() {
  pending_.integer(std::uint32_t{0});
  send_pending();
  await_answer(socket_, folder_, kDaemonTimeout);
}

void RecordUpload::send_pending() {
  // The daemon hangs up early only with an error, which this throws.
  if (!send_all(socket_, pending_.view(), folder_, kDaemonTimeout))
    await_answer(socket_, folder_, kDaemonTimeout);
  pending_.clear();
}

}  // namespace ratchetlog
