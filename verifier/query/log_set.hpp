// The logs that a search reads: the stores and keys that were given, sorted by the log that each is of.
#pragma once

#include <string>
#include <vector>

#include "verifier/options/options.hpp"

namespace ratchetlog {

// As typed. A key may be a folder of keys.
struct LogSetOptions {
  CheckOptions check;
  std::optional<std::string> index;
};

// Many searches may use one, from any threads. Each pins the ends of the stores anew.
class LogSet {
 public:
  struct Log {
    std::string name;  // The log's own, and the start of its fingerprint if another has that name too.
    Request request;
  };

  // A store goes with the log that it claims to be of. One that fits no key goes with the first log, whose
  // check then reports it. Throws Error.
  explicit LogSet(const LogSetOptions& options);
  LogSet(const LogSet&) = delete;
  LogSet& operator=(const LogSet&) = delete;

  const std::vector<Log>& members() const { return members_; }  // At least one.
  const sign::Registry& registry() const { return registry_; }
  const LogSetOptions& options() const { return options_; }

  // Safe to print, such as that a key has no store.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  LogSetOptions options_;
  sign::Registry registry_;
  std::vector<Log> members_;
  std::vector<std::string> warnings_;
};

}  // namespace ratchetlog
