// A run's results as one HTML file for an auditor. It runs nothing, fetches nothing, and quotes no record.
#pragma once

#include "verifier/fleet/log_check.hpp"

namespace ratchetlog {

// Every such page starts with this.
inline constexpr std::string_view kFleetPageOpening =
    "<!DOCTYPE html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n<meta name=generator "
    "content=\"ratchetlog fleet\">\n";

// `request` has the options that held for every log.
std::string fleet_page(const FleetResults& results, const Request& request);

}  // namespace ratchetlog
