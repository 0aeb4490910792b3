// What to check, and everything that the person checking knows from elsewhere.
#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "schema/chain/key_succession.hpp"
#include "schema/checkpoint/checkpoint.hpp"
#include "verifier/check/scope.hpp"
#include "verifier/trust/trust.hpp"

namespace ratchetlog {

class Attesters;

struct StolenKey {
  Digest log{};
  std::int64_t period = 0;
};

struct Request {
  std::vector<std::filesystem::path> stores;
  std::vector<LogKeyPtr> keys;  // At least one.
  bool partial = false;
  std::vector<Checkpoint> checkpoints;
  std::optional<Micros> not_before;
  std::set<Digest> accepted;
  BreakIn break_in;
  std::optional<StolenKey> stolen_key;
  std::shared_ptr<const Attesters> attesters;  // Witnesses and time-stamp authorities, if any.
  Micros now = 0;                              // The verifier's own clock, which ages prunes.
  Scope scope;
  bool checks_structure = true;  // Of each file, which takes reading all of it. Only if the scope is whole.
  bool shows_progress = false;   // On standard error, if that is a terminal.
  std::size_t jobs = 1;          // How many threads may check at once. The verdict does not depend on it.
};

}  // namespace ratchetlog
