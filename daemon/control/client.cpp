#include "daemon/control/client.hpp"

#include "schema/error.hpp"
#include "schema/file_io.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kUploadBlock = 128 * 1024;

// Not open if no daemon is there.
Descriptor try_connect(const Folder& folder) {
  const ControlAddress address(folder);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (socket && connect(socket.get(), address.get(), ControlAddress::size()) == 0) return socket;
  if (errno == ENOENT || errno == ECONNREFUSED) return Descriptor();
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

// False if the daemon has hung up.
bool send_all(const Descriptor& socket, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
  return true;
}

std::string await_answer(const Descriptor& socket, const Folder& folder) {
  std::string answer;
  std::array<char, 4096> block;
  for (ssize_t size = 0; (size = recv(socket.get(), block.data(), block.size(), 0)) != 0;) {
    if (size < 0 && errno != EINTR) break;
    answer.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  }
  const Outcome outcome =
      Outcome::decode(answer).value_or(Outcome{false, "the daemon hung up without an answer"});
  if (!outcome.ok) throw Error("{}: {}", folder.path.string(), outcome.text);
  return outcome.text;
}

}  // namespace

std::string ask_daemon(const Folder& folder, std::string_view request) {
  const Descriptor socket = connect_to_daemon(folder);
  send_all(socket, bytes_of(std::string(request) + "\n"));
  return await_answer(socket, folder);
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
  await_answer(socket_, folder_);
}

void RecordUpload::send_pending() {
  // The daemon hangs up early only with a complaint, which this throws.
  if (!send_all(socket_, pending_.view())) await_answer(socket_, folder_);
  pending_.clear();
}

}  // namespace ratchetlog
