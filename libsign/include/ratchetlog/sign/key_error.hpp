#pragma once

#include <string>

#include "ratchetlog/sign/error.hpp"

namespace ratchetlog::sign {

// An Error whose cause a program may want to act on.
class KeyError : public Error {
 public:
  enum class Cause {
    kFile,        // A file could not be made, read or written.
    kInUse,       // The key is open elsewhere, or was opened before a fork().
    kPassphrase,  // It is wrong, missing or empty, or the key has none.
    kDamaged,
    kNewerFormat,
    kSpent,  // The period has no signature left, or the key no period.
  };

  KeyError(Cause cause, const std::string& text) : Error(text), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

}  // namespace ratchetlog::sign
