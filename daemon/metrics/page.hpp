// Prometheus's text format.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace ratchetlog {

// name="value", for any bytes. A long value is cut.
std::string metric_label(std::string_view name, std::string_view value);

class MetricsPage {
 public:
  explicit MetricsPage(std::string prefix) : prefix_(std::move(prefix)) {}

  // A name that ends in _total is a counter's, and any other a gauge's.
  void begin(std::string_view name, std::string_view help);

  // Of the metric that was begun last. Commas part the labels.
  void sample(const auto& value, const std::string& labels = {}) {
    text_ += fmt::format("{}{} {}\n", name_, labels.empty() ? "" : "{" + labels + "}", value);
  }

  // A metric with one sample.
  void add(std::string_view name, std::string_view help, const auto& value, const std::string& labels = {}) {
    begin(name, help);
    sample(value, labels);
  }

  const std::string& text() const { return text_; }

 private:
  std::string prefix_;
  std::string name_;
  std::string text_;
};

}  // namespace ratchetlog
