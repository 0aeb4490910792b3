// Turns a record into the event that another log system takes. Whatever the record holds, the result is one
// valid event, in which the log's name and the record's number stand where no sender's text can.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "daemon/output/forward/options/settings.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog::forward {

// Use one for each thread.
class EventFormat {
 public:
  virtual ~EventFormat() = default;

  // Syslog events are not framed. In the other formats, any run of events is the body of a request.
  virtual void append(std::string& out, std::int64_t seq, const Record& record) = 0;
};

// The format that the settings name.
std::unique_ptr<EventFormat> make_format(const Settings& settings, const std::string& log_name);

std::unique_ptr<EventFormat> make_syslog_format(const Settings& settings, const std::string& log_name);
std::unique_ptr<EventFormat> make_otlp_format(const Settings& settings, const std::string& log_name);
std::unique_ptr<EventFormat> make_hec_format(const Settings& settings, const std::string& log_name);
std::unique_ptr<EventFormat> make_json_format(const Settings& settings, const std::string& log_name);

}  // namespace ratchetlog::forward
