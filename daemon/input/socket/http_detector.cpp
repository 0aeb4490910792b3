#include "daemon/input/socket/http_detector.hpp"

#include <algorithm>

namespace ratchetlog::input {
namespace {

constexpr std::size_t kLongestRequestLine = 8 << 10;

// METHOD TARGET HTTP/1.1, and CRLF or LF. Empty lines may come first, as RFC 9112 allows.
HttpDetector::Verdict judge_first_line(std::string_view text) {
  using Verdict = HttpDetector::Verdict;
  const bool is_cut = text.size() == kLongestRequestLine;
  text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
  const std::size_t method_size = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (method_size == std::string_view::npos) return Verdict::kUndecided;
  if (method_size == 0 || text[method_size] != ' ') return Verdict::kOther;
  text.remove_prefix(method_size + 1);
  const bool is_long_path = is_cut && text.starts_with('/');
  const auto* target_end = std::ranges::find_if(text, [](unsigned char c) { return c <= ' '; });
  text.remove_prefix(static_cast<std::size_t>(target_end - text.begin()));
  for (const std::string_view ending :
       {" HTTP/1.1\r\n", " HTTP/1.0\r\n", " HTTP/2.0\r\n", " HTTP/1.1\n", " HTTP/1.0\n"}) {
    if (text.starts_with(ending)) return Verdict::kHttp;
    if (ending.starts_with(text)) return is_long_path ? Verdict::kHttp : Verdict::kUndecided;
  }
  return Verdict::kOther;
}

}  // namespace

HttpDetector::Verdict HttpDetector::feed(std::string_view bytes) {
  if (verdict_ != Verdict::kUndecided) return verdict_;
  const std::size_t before = held_.size();
  if (proxy_header_.state() == ProxyHeader::State::kIncomplete) {
    std::string_view rest = bytes;
    proxy_header_.feed(rest);
    if (proxy_header_.state() == ProxyHeader::State::kInvalid) {
      line_start_ = 0;
    } else {
      line_start_ = held_.append(bytes.substr(0, bytes.size() - rest.size())).size();
      bytes = rest;
    }
  }
  const std::size_t most = line_start_ + kLongestRequestLine;
  held_ += bytes.substr(0, most - held_.size());
  verdict_ = judge_first_line(std::string_view(held_).substr(line_start_));
  if (verdict_ == Verdict::kUndecided && held_.size() == most) verdict_ = Verdict::kOther;
  if (verdict_ != Verdict::kUndecided) held_.resize(verdict_ == Verdict::kOther ? before : 0);
  return verdict_;
}

std::string HttpDetector::take_held() {
  std::string held;
  held.swap(held_);
  line_start_ = 0;
  return held;
}

}  // namespace ratchetlog::input
