#include "daemon/mirror/http/admission.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/wire/shipment.hpp"

namespace ratchetlog::mirror {
namespace {

// Each start of a daemon makes one. A host that was cloned has several at once.
constexpr std::size_t kCredentialsPerLog = 8;

// Anyone who knows a log's fingerprint can send a hello. Most are small, but some schemes have large keys and
// signatures. Bytes beyond the usual size are taken only at this rate, after a first burst.
constexpr std::uint64_t kUsualHello = 16 << 10;
constexpr std::uint64_t kLargestHello = 4 << 20;
constexpr Micros kTimePerHelloByte = 60;
constexpr Micros kHelloBurst = 5 * kMinute;

Digest hash_of_secret(const Digest& secret) { return sign::Sha256().update(secret).finish(); }

}  // namespace

std::variant<Exchange, HttpServer::Response> Admission::read_head(const HttpServer::Request& head) {
  Exchange exchange;
  if (head.path == wire::kHelloPath) {
    exchange.kind = Exchange::Kind::kHello;
  } else if (head.path == wire::kJoinPath) {
    exchange.kind = Exchange::Kind::kJoin;
  } else if (head.path != wire::kShipPath) {
    return refusal(404, "this is a ratchetlog mirror, which speaks version 1 of shipping");
  }
  if (head.method != "POST") return HttpServer::Response{405, {{"Allow", "POST"}}};

  constexpr std::string_view kBearer = "Bearer ";
  const std::string_view authorization = head.header("authorization");
  const auto secret = authorization.starts_with(kBearer)
                          ? digest_from_hex(authorization.substr(kBearer.size()))
                          : std::nullopt;
  const auto log = digest_from_hex(head.header(wire::kLogHeader));
  if (!secret || !log) return refusal(401, "the request lacks a credential or a log");
  exchange.secret = *secret;
  exchange.log = *log;
  head.peer.write_to(exchange.peer);
  return exchange;
}

std::optional<HttpServer::Response> Admission::screen(const HttpServer::Request& head) {
  auto read = read_head(head);
  if (const auto* exchange = std::get_if<Exchange>(&read)) return screen(*exchange, head.length);
  const std::lock_guard lock(mutex_);
  ++turned_away_;
  return std::get<HttpServer::Response>(std::move(read));
}

std::optional<HttpServer::Response> Admission::screen(const Exchange& exchange,
                                                      std::optional<std::uint64_t> length) {
  if (exchange.kind == Exchange::Kind::kJoin) {
    const std::optional<Invitation> invitation = invitations_.find(exchange.secret, clock_.wall());
    if (!invitation)
      return turn_away(exchange.peer, 403, "the token has expired, was revoked, or is another mirror's");
    // A host may repeat its join, but a spent token buys no more memory than a hello.
    if (invitation->uses_left > 0 || (length && can_afford_hello(std::min(*length, 2 * kLargestHello))))
      return std::nullopt;
    return turn_away(exchange.peer, 403, "the token is used up");
  }

  std::unique_lock lock(mutex_);
  const auto known = credentials_.find(exchange.log);
  const bool has_key = known != credentials_.end();
  const bool is_host = has_key && std::ranges::count(known->second, hash_of_secret(exchange.secret)) > 0;
  lock.unlock();
  if (!has_key)
    return turn_away(exchange.peer, 403,
                     fmt::format("the mirror has no key of the log {}", to_hex(exchange.log)));
  if (is_host) return std::nullopt;
  // Every host gets this once after the mirror restarts, so it is no cause for a warning.
  if (exchange.kind == Exchange::Kind::kShip) return refusal(401, "say hello first");
  if (!length) return turn_away(exchange.peer, 411, "a hello needs a Content-Length");
  if (*length > kLargestHello)
    return turn_away(exchange.peer, 413, fmt::format("a hello has at most {} bytes", kLargestHello));
  if (!can_afford_hello(*length)) return turn_away(exchange.peer, 429, "too many large hellos have come");
  return std::nullopt;
}

bool Admission::can_afford_hello(std::uint64_t length) {
  if (length <= kUsualHello) return true;
  const std::lock_guard lock(mutex_);
  const Micros now = clock_.since_boot();
  const Micros paid_until =
      std::max(large_hellos_paid_until_, now) + static_cast<Micros>(length - kUsualHello) * kTimePerHelloByte;
  if (paid_until > now + kHelloBurst) return false;
  large_hellos_paid_until_ = paid_until;
  return true;
}

void Admission::set_logs(const std::set<Digest>& logs, const std::set<Digest>& changed) {
  const std::lock_guard lock(mutex_);
  std::erase_if(credentials_, [&](const auto& entry) {
    return !logs.contains(entry.first) || changed.contains(entry.first);
  });
  for (const Digest& log : logs) credentials_.try_emplace(log);
}

void Admission::admit(const Digest& log, const Digest& secret) {
  const std::lock_guard lock(mutex_);
  std::deque<Digest>& hashes = credentials_[log];
  std::erase(hashes, hash_of_secret(secret));
  hashes.push_back(hash_of_secret(secret));
  if (hashes.size() > kCredentialsPerLog) hashes.pop_front();
}

HttpServer::Response Admission::turn_away(const std::string& peer, unsigned status, const std::string& why) {
  const std::lock_guard lock(mutex_);
  ++turned_away_;
  if (clock_.since_boot() >= quiet_until_) {
    quiet_until_ = clock_.since_boot() + kMinute;
    warn_(fmt::format("turning away {}: {}", peer, why));
  }
  return refusal(status, why);
}

std::int64_t Admission::turned_away() const {
  const std::lock_guard lock(mutex_);
  return turned_away_;
}

}  // namespace ratchetlog::mirror
