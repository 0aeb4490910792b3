// The text forms of public keys and signatures:
//
//   ratchetlog KIND 1
//   NAME VALUE
//   base64, in lines
#pragma once

#include <string>

#include "ratchetlog/sign/key_error.hpp"
#include "ratchetlog/sign/secret.hpp"

namespace ratchetlog::sign {

// Without what editors change: a byte order mark, UTF-16, carriage returns, and blank space at either end.
// Passphrases go through this, so what it makes of any bytes must never change.
Secret as_typed(Bytes saved);

// Throws KeyError if `text` begins with the title of a later format of this kind.
void refuse_later_format(std::string_view text, std::string_view kind);

struct TextForm {
  std::string_view kind;
  std::string_view name;

  struct Content {
    std::string value;
    Buffer bytes;
  };

  std::string write(std::string_view value, Bytes bytes) const;

  // Passes over lines before the title. Throws KeyError.
  Content read(std::string_view saved) const;
};

inline constexpr TextForm kPublicKeyForm{"verifying key", "scheme"};
inline constexpr TextForm kSignatureForm{"signature", "period"};

}  // namespace ratchetlog::sign
