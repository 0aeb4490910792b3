// The unit of all times and durations.
#pragma once

#include <cstdint>

namespace ratchetlog {

// Microseconds: a length of time, or an instant counted from 1970-01-01 UTC.
using Micros = std::int64_t;

inline constexpr Micros kMillisecond = 1000;
inline constexpr Micros kSecond = 1000 * kMillisecond;
inline constexpr Micros kMinute = 60 * kSecond;
inline constexpr Micros kHour = 60 * kMinute;
inline constexpr Micros kDay = 24 * kHour;

}  // namespace ratchetlog
