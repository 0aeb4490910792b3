// A device's secret state, in two files that are overwritten in place one after the other. A crash can tear
// only one of them, and nothing is sent until both are whole.
#pragma once

#include <ratchetlog/sign/assisted/client.hpp>
#include <ratchetlog/sign/secret.hpp>

#include "schema/base/descriptor.hpp"
#include "schema/log/device/device.hpp"
#include "schema/log/device/enrolment.hpp"

namespace ratchetlog::device {

// Its calls throw Error.
class State {
 public:
  // Never overwrites one.
  static Enrolment create(const std::filesystem::path& folder, const Digest& log, const std::string& name);
  static bool exists(const std::filesystem::path& folder);

  // To sign, a process must be the state's only user, and waits for that. Without `timeout` it only looks.
  State(std::filesystem::path folder, std::optional<Micros> timeout);

  sign::assisted::SaotsClient& client() { return *client_; }
  Enrolment enrolment() const;
  void save();

 private:
  void lock(Micros timeout);

  std::filesystem::path folder_;
  Descriptor lock_;
  sign::Secret memory_;
  std::optional<sign::assisted::SaotsClient> client_;
};

}  // namespace ratchetlog::device
