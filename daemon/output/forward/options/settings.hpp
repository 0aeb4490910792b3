// What one item of `forward.to` asks for. docs/reference/forwarding.md lists the options.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "daemon/config/destination_config.hpp"
#include "schema/filter/filter.hpp"

namespace ratchetlog::forward {

enum class Carrier { kTcp, kRelp, kUdp, kHttp };
enum class Format { kSyslog, kOtlp, kHec, kJson };

struct Settings {
  std::string name;   // Empty unless it was given.
  std::string place;  // The URL without its options, with the usual port or path if it had none.
  bool starts_now = false;
  FilterOptions filter;

  Carrier carrier = Carrier::kTcp;
  std::string host;
  std::uint16_t port = 0;
  std::optional<TlsClientSettings> tls;
  Micros timeout = kMinute;
  Format format = Format::kSyslog;
  std::size_t max_size = 0;  // Of a syslog event; in other formats, of the message and fields in it.

  // Syslog.
  bool frames_by_line = false;
  bool escapes_newlines = false;
  bool has_details = false;
  Micros confirm_after = 2 * kSecond;
  std::uint64_t resend = 8 << 20;
  std::int64_t rate = 10'000;

  // HTTP.
  std::string url;
  std::filesystem::path token_file;
  std::filesystem::path header_file;
  std::size_t max_request = 512 << 10;
  std::string index;
  std::string sourcetype = "ratchetlog";
};

// Throws Error, naming the option.
Settings read_settings(const DestinationUrl& destination);

}  // namespace ratchetlog::forward
