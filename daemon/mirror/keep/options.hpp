// What the operator says about how a mirror keeps logs.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "schema/base/bytes.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog::mirror {

// As typed.
struct KeepingArguments {
  std::string pack_after = "1d";
  std::string retention = "never";
  bool ignores_pinned_retention = false;
  std::vector<std::string> accepted;
};

struct KeepingOptions {
  std::optional<Micros> pack_after = kDay;  // None: it neither packs nor removes anything.
  std::optional<Micros> retention;          // None: for ever.
  bool ignores_pinned_retention = false;
  std::set<Digest> accepted;  // Seals whose finding someone has examined.

  // Throws Error.
  static KeepingOptions of(const KeepingArguments& arguments);
};

}  // namespace ratchetlog::mirror
