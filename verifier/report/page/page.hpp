// The report as one HTML file, which runs nothing, fetches nothing, and does not grow with the log.
#pragma once

#include "verifier/report/survey/inputs.hpp"
#include "verifier/report/survey/survey.hpp"

namespace ratchetlog {

// Every page starts with this.
inline constexpr std::string_view kPageOpening =
    "<!DOCTYPE html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n<meta name=generator "
    "content=ratchetlog>\n";

struct PageFacts {
  const Request& request;
  const Report& report;
  const Survey& survey;
  std::vector<HashedInput> inputs;
  std::vector<std::string> command;
  std::string folder;  // Where the command ran.
};

std::string report_page(const PageFacts& facts);

}  // namespace ratchetlog
