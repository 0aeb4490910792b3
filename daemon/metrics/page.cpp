#include "daemon/metrics/page.hpp"

#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

// printable() leaves valid UTF-8 on one line.
std::string escaped_for_metrics(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : printable(text.substr(0, 300))) {
    if (special.find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

}  // namespace

std::string metric_label(std::string_view name, std::string_view value) {
  return fmt::format("{}=\"{}\"", name, escaped_for_metrics(value, "\\\""));
}

void MetricsPage::begin(std::string_view name, std::string_view help) {
  name_ = prefix_ + std::string(name);
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, escaped_for_metrics(help, "\\"),
                       name.ends_with("_total") ? "counter" : "gauge");
}

}  // namespace ratchetlog
