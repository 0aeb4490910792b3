// One row in a table of settings. Each *_config.cpp has such a table, and config.cpp joins them.
#pragma once

#include <span>

#include "daemon/config/assignment.hpp"

namespace ratchetlog {

struct Config;

// How one key of the configuration is read and shown. What is shown gets sealed, so it must hold no secret.
struct Setting {
  std::string_view key;
  void (*read)(Config&, const Assignment&);
  std::string (*show)(const Config&);  // Null if another row shows it.
};

template <typename Items, typename Show>
std::string format_list(const Items& items, Show show) {
  std::string list;
  for (const auto& item : items)
    list += fmt::format("{}{:?}", list.empty() ? "" : ",", std::string(show(item)));
  return "[" + list + "]";
}

}  // namespace ratchetlog
