// The report as one HTML file, which runs nothing, fetches nothing, and does not grow with the log.
#pragma once

#include "verifier/report/data/inputs.hpp"
#include "verifier/report/data/matches.hpp"
#include "verifier/report/data/page_data.hpp"

namespace ratchetlog {

// Every page starts with this.
inline constexpr std::string_view kPageOpening =
    "<!DOCTYPE html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n<meta name=generator "
    "content=ratchetlog>\n";

struct PageFacts {
  const Request& request;
  const Report& report;
  const PageData& data;
  std::vector<HashedInput> inputs;
  std::vector<std::string> command;
  std::string folder;                // Where the command ran.
  const Matches* matches = nullptr;  // If any were asked for.
};

std::string report_page(const PageFacts& facts);

}  // namespace ratchetlog
