// Reads the parts of a receiver's HTTP answer that go beyond its status. Any bytes are safe.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog::forward {

// How long a Retry-After header asks us to wait: at most an hour, and zero if it is malformed.
Micros read_retry_after(const std::string& value, Micros now);

// OTLP lets a receiver answer with success and yet reject some records, without saying which.
struct PartialSuccess {
  std::int64_t rejected = 0;
  std::string reason;
};

// None are rejected unless the body is an ExportLogsServiceResponse that says so.
PartialSuccess read_partial_success(std::string_view body);

}  // namespace ratchetlog::forward
