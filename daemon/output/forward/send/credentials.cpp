#include "daemon/output/forward/send/credentials.hpp"

#include <algorithm>
#include <cctype>

#include "schema/base/quoted.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog::forward {
namespace {

constexpr std::size_t kMaxCredentialsFile = 32 << 10;

bool is_token(std::string_view text) {
  return std::ranges::all_of(text, [](char each) { return each > ' ' && each <= '~'; });
}

bool is_header(std::string_view line) {
  const std::size_t colon = line.find(':');
  const auto suits_name = [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '-' || each == '_';
  };
  const auto suits_value = [](char each) { return each == '\t' || (each >= ' ' && each <= '~'); };
  return colon > 0 && colon < line.size() - 1 && std::ranges::all_of(line.substr(0, colon), suits_name) &&
         std::ranges::all_of(line, suits_value);
}

std::vector<std::string> lines_without_comments(std::string_view text) {
  std::vector<std::string> lines = tidy_lines(text);
  std::erase_if(lines, [](const std::string& line) { return line.starts_with('#'); });
  return lines;
}

std::string read_token(std::string_view text) {
  const std::vector<std::string> lines = lines_without_comments(text);
  if (lines.size() != 1 || !is_token(lines.front()))
    throw Error("must hold one token, as one word on one line");
  if (is_in_quotes(lines.front())) throw Error("must hold the token without quotes");
  return lines.front();
}

std::vector<std::string> read_headers(std::string_view text) {
  std::vector<std::string> lines = lines_without_comments(text);
  if (lines.empty() || !std::ranges::all_of(lines, is_header))
    throw Error("must hold headers, each on a line as Name: value");
  return lines;
}

}  // namespace

Credentials::Credentials(const Settings& settings) {
  if (!settings.header_file.empty())
    headers_ = parse_small_file(settings.header_file, kMaxCredentialsFile, read_headers);
  if (settings.token_file.empty()) return;
  headers_.push_back(fmt::format("Authorization: {} {}",
                                 settings.format == Format::kHec ? "Splunk" : "Bearer",
                                 parse_small_file(settings.token_file, kMaxCredentialsFile, read_token)));
}

void Credentials::hide_in(std::string& text) const {
  for (const std::string& header : headers_) {
    // The last word, as in "Authorization: ApiKey SECRET".
    const std::size_t blank = header.find_last_of(" \t");
    const std::string secret = header.substr((blank == std::string::npos ? header.find(':') : blank) + 1);
    for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += secret.size())
      text.replace(at, secret.size(), secret.size(), '*');
  }
}

}  // namespace ratchetlog::forward
