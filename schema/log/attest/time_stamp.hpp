// RFC 3161 time stamps on checkpoints.
//
// An authority stamps anything for anyone. So a stamp covers the checkpoint with its forward-secure
// signature, which nobody can have had stamped before he held the key.
#pragma once

#include <openssl/types.h>

#include <memory>

#include "schema/log/attest/checkpoint.hpp"
#include "schema/log/attest/note.hpp"

struct CMS_ContentInfo_st;

namespace ratchetlog {

// SHA-256 of the checkpoint's text.
Digest stamp_imprint(const Checkpoint& checkpoint);

// The certificates that one authority's stamps must lead to: its roots, or any below them.
class TsaRoots {
 public:
  // PEM, as people save it, or DER. Throws Error.
  static TsaRoots parse(std::string_view saved);

  // The first one's subject, safe to print.
  std::string name() const;

  const std::vector<std::shared_ptr<X509>>& certificates() const { return certificates_; }

 private:
  TsaRoots() = default;

  std::vector<std::shared_ptr<X509>> certificates_;
};

class TimeStamp {
 public:
  static constexpr std::size_t kMaxSize = 32 << 10;

  // A TimeStampReq that asks for the authority's certificate too.
  static Buffer request(const Digest& imprint, std::uint64_t nonce);

  // Throws Error unless the TimeStampResp grants that request. Neither of these checks the signature.
  static TimeStamp from_reply(Bytes reply, const Digest& imprint, std::uint64_t nonce);
  static std::optional<TimeStamp> from_token(Bytes token);

  [[nodiscard]] static bool is_carried_by(const SignatureLine& line);
  SignatureLine line() const;

  const Digest& imprint() const { return imprint_; }

  // The hash of the certificate that it names as its signer's, or zeros if it carries none. It is not
  // checked.
  Digest signer() const;

  // The latest that it can have been made, given the accuracy that it states.
  Micros time() const { return made_at_ + accuracy_; }

  // Why it is not this authority's; nothing if it is. Certificates must have been valid when it was made,
  // and need not be now: a log outlives them.
  std::optional<std::string> fault_under(const TsaRoots& roots) const;

 private:
  TimeStamp() = default;

  Buffer token_;
  std::shared_ptr<CMS_ContentInfo_st> parsed_;
  Digest imprint_{};
  std::optional<std::uint64_t> nonce_;
  Micros made_at_ = 0;
  Micros accuracy_ = 0;
};

}  // namespace ratchetlog
