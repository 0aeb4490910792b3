// Many redaction orders in one file. Each is signed by itself and goes into a store just as a single order
// does, so format 1 is unchanged. docs/format.md gives the bytes.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "schema/log/format/redaction.hpp"

namespace ratchetlog {

struct OrderList {
  static constexpr std::size_t kMaxOrders = 10'000;

  std::vector<Redaction> orders;
  bool is_single_order = false;  // The file was an ordinary order, and no list.

  std::string text() const;

  // Both take a list or a single order, as people save it. They throw Error.
  static OrderList parse(std::string_view text);
  static OrderList load(const std::filesystem::path& file);
};

// Those whose records the store or segment holds; none if it is of another log. Never call it on a store that
// this process has open. Throws Error.
std::vector<Redaction> orders_for_store(const std::filesystem::path& store, const Digest& log,
                                        std::span<const Redaction> orders);

}  // namespace ratchetlog
