// The daemon's side of `ratchetlogctl device`. Changes are made one at a time, and count once sealed.
#pragma once

#include <deque>

#include "daemon/devices/request_handler.hpp"

namespace ratchetlog {

// Requests on the control socket.
inline constexpr std::string_view kEnrolVerb = "device-enrol";    // LOG ID NAME
inline constexpr std::string_view kRevokeVerb = "device-revoke";  // NAME [REASON]
inline constexpr std::string_view kListVerb = "device-list";      // [the last ID of the page before]

class EnrolmentHandler {
 public:
  EnrolmentHandler(SealingThread& thread, DeviceTracker& tracker, RequestHandler& requests)
      : thread_(thread), tracker_(tracker), requests_(requests) {}

  bool handle(std::string_view verb, const std::string& argument, const Answer& answer);

 private:
  struct Change {
    void (EnrolmentHandler::*make)(const std::string& argument, const Answer& answer);
    std::string argument;
    Answer answer;
  };

  void make_next_change();
  void enrol(const std::string& argument, const Answer& answer);
  void revoke(const std::string& argument, const Answer& answer);
  void list(const std::string& after, const Answer& answer);

  SealingThread& thread_;
  DeviceTracker& tracker_;
  RequestHandler& requests_;
  std::deque<Change> changes_;  // The first is being made.
};

}  // namespace ratchetlog
