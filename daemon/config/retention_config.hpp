// The settings that say how long records are kept, and where they are archived before they are pruned.
#pragma once

#include <optional>

#include "daemon/config/setting.hpp"

namespace ratchetlog {

struct RetentionConfig {
  std::optional<Micros> age;  // None is forever.
  std::optional<std::filesystem::path> archive;
};

std::span<const Setting> retention_settings();

}  // namespace ratchetlog
