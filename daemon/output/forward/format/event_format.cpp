#include "daemon/output/forward/format/event_format.hpp"

namespace ratchetlog::forward {

std::unique_ptr<EventFormat> make_format(const Settings& settings, const std::string& log_name) {
  switch (settings.format) {
    case Format::kOtlp: return make_otlp_format(settings, log_name);
    case Format::kHec: return make_hec_format(settings, log_name);
    case Format::kJson: return make_json_format(settings, log_name);
    case Format::kSyslog: break;
  }
  return make_syslog_format(settings, log_name);
}

}  // namespace ratchetlog::forward
