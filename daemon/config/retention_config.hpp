// The settings that say how long records are kept, and where they are archived before they are pruned.
#pragma once

#include <optional>

#include "daemon/config/setting.hpp"
#include "schema/source/stored.hpp"

namespace ratchetlog {

struct RetentionConfig {
  std::optional<Micros> age;  // None is forever.
  std::optional<std::filesystem::path> archive;
  Layout archive_layout = Layout::kPacked;
};

std::span<const Setting> retention_settings();

}  // namespace ratchetlog
