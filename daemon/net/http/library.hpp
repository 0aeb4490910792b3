// libmicrohttpd, loaded at its first use. It brings GnuTLS with it, so a daemon that serves no HTTP saves
// megabytes.
#pragma once

#include <microhttpd.h>

// clang-format off
#define RATCHETLOG_MHD_CALLS(X) \
  X(add_connection) X(add_response_header) X(create_response_from_buffer) X(destroy_response) \
  X(get_connection_info) X(get_connection_values) X(get_daemon_info) X(get_timeout) X(queue_response) \
  X(resume_connection) X(run) X(start_daemon) X(stop_daemon) X(suspend_connection)
// clang-format on

namespace ratchetlog {

// Each member is the library's function of that name after "MHD_".
struct Microhttpd {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define RATCHETLOG_DECLARE(name) decltype(&MHD_##name) name;
  RATCHETLOG_MHD_CALLS(RATCHETLOG_DECLARE)
#undef RATCHETLOG_DECLARE
};

// Throws Error if the library is not installed.
const Microhttpd& mhd();

}  // namespace ratchetlog
