// The control socket's protocol. Only our two programs speak it, but after an upgrade a new ratchetlogctl
// meets the old daemon: so a verb never changes its meaning, and a daemon refuses one that it does not know.
//
// A client sends one line. The daemon answers "ok " or "error " and a text, and closes. After the line
// "upload" come records, each with a 32-bit length, and a length of 0, which is then answered like "flush".
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "daemon/pipeline/outcome.hpp"
#include "daemon/seal/folder.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

// An answer as it goes over the socket.
inline std::string encode_answer(const Outcome& outcome) {
  return (outcome.ok ? "ok " : "error ") + outcome.text;
}
std::optional<Outcome> decode_answer(std::string_view answer);

// Any answer, even a refusal, shows that the daemon is not stuck.
inline constexpr std::string_view kPingRequest = "ping";

inline constexpr std::string_view kUploadRequest = "upload";
inline constexpr std::size_t kMaxUploadedRecord = Record::kMaxRaw + Record::kMaxStructuredData + 4096;

void encode_uploaded(ByteWriter& out, const Record& record);

// Without its length. The transport is `file`, whatever the client wishes; the daemon sets `received_at`.
std::optional<Record> decode_uploaded(Bytes encoded);

// A socket's address holds about 100 bytes of path, so a longer one goes through a descriptor of the folder.
class ControlAddress {
 public:
  // Throws Error.
  explicit ControlAddress(const Folder& folder);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }
  static constexpr unsigned size() { return sizeof(sockaddr_un); }

 private:
  Descriptor folder_;
  sockaddr_un address_{};
};

}  // namespace ratchetlog
