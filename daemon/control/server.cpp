#include "daemon/control/server.hpp"

#include <poll.h>
#include <sys/stat.h>

#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kLongestRequest = 4096;
constexpr std::size_t kControlReadSize = 64 * 1024;

Descriptor listen_in(const Folder& folder) {
  const ControlAddress address(folder);
  const std::filesystem::path path = folder.control_socket();
  unlink(path.c_str());
  // The file takes its mode from the socket, so it is never open to others, not even for a moment.
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket || fchmod(socket.get(), kOwnerOnly) != 0 ||
      bind(socket.get(), address.get(), ControlAddress::size()) != 0 ||
      listen(socket.get(), SOMAXCONN) != 0) {
    fail_on(path);
  }
  return socket;
}

bool is_owner_or_root(const Descriptor& client) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(client.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == 0 || peer.uid == geteuid());
}

// Closing only its sending half does not count.
bool has_hung_up(const Descriptor& client) {
  pollfd state{client.get(), 0, 0};
  return poll(&state, 1, 0) == 1 && (state.revents & POLLHUP) != 0;
}

}  // namespace

class ControlServer::Session : public std::enable_shared_from_this<Session> {
 public:
  Session(ControlServer& server, Descriptor socket)
      : server_(server),
        socket_(std::move(socket)),
        watch_(server.loop_, socket_.get(), [this] { receive(); }) {}

  bool is_uploading() const { return uploading_; }

  void tell(const Outcome& outcome) const {
    const std::string answer = encode_answer(outcome);
    send(socket_.get(), answer.data(), answer.size(), MSG_NOSIGNAL);
  }

  void end(const Outcome& outcome) {
    tell(outcome);
    server_.sessions_.remove(shared_from_this());
  }

 private:
  void receive() {
    const auto keep_alive = shared_from_this();
    if (uploading_ && !server_.sink_.has_room()) return wait_for_room();

    const std::size_t old_size = received_.size();
    received_.resize(old_size + kControlReadSize);
    const ssize_t size = recv(socket_.get(), &received_[old_size], kControlReadSize, 0);
    received_.resize(old_size + static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (size <= 0) return end({false, "the request was cut short"});
    uploading_ ? take_records() : take_request();
  }

  void wait_for_room() {
    watch_.want_input(false);
    server_.sink_.when_room([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->watch_.want_input(true);
    });
  }

  void take_request() {
    const std::size_t end_of_line = received_.find('\n');
    if (end_of_line == std::string::npos) {
      if (received_.size() > kLongestRequest) end({false, "the request is too long"});
      return;
    }
    // A client that gave up waiting has told its user that the request failed.
    if (has_hung_up(socket_)) return end({false, "the request was withdrawn"});
    const std::string request = received_.substr(0, end_of_line);
    received_.erase(0, end_of_line + 1);
    uploading_ = request == kUploadRequest;
    uploading_ ? take_records() : dispatch(request);
  }

  void take_records() {
    const Micros now = server_.sink_.now();
    Bytes rest = bytes_of(received_);
    for (;;) {
      ByteReader in(rest);
      const auto size = in.integer<std::uint32_t>();
      if (size > kMaxUploadedRecord) return end({false, "a record is too long"});
      const Bytes encoded = in.bytes(size);
      if (in.failed()) break;
      if (encoded.empty()) return dispatch("flush");

      std::optional<Record> record = decode_uploaded(encoded);
      if (!record) return end({false, "a record is malformed"});
      record->received_at = now;
      server_.sink_.deliver(*record);
      rest = in.rest();
    }
    received_.erase(0, received_.size() - rest.size());
  }

  void dispatch(std::string_view request) {
    uploading_ = false;
    watch_.want_input(false);
    server_.handler_(request, [weak = weak_from_this()](const Outcome& outcome) {
      if (const auto self = weak.lock()) self->end(outcome);
    });
  }

  ControlServer& server_;
  Descriptor socket_;
  Watch watch_;
  std::string received_;
  bool uploading_ = false;
};

ControlServer::ControlServer(uv_loop_t* loop, const Folder& folder, RecordSink& sink, Handler handler)
    : loop_(loop),
      path_(folder.control_socket()),
      sink_(sink),
      handler_(std::move(handler)),
      socket_(loop, listen_in(folder), [this](Descriptor client) { admit(std::move(client)); }) {}

ControlServer::~ControlServer() {
  unlink(path_.c_str());
  for (const auto& session : sessions_) session->tell({false, "the daemon is stopping"});
}

void ControlServer::admit(Descriptor client) {
  if (is_owner_or_root(client)) sessions_.push_back(std::make_shared<Session>(*this, std::move(client)));
}

void ControlServer::end_uploads(const Outcome& outcome) {
  for (const auto& session : std::list(sessions_)) {
    if (session->is_uploading()) session->end(outcome);
  }
}

}  // namespace ratchetlog
