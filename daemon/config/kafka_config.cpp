#include <algorithm>
#include <array>
#include <functional>

#include "daemon/config/config.hpp"
#include "daemon/parse/time_zone.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kLongestKafkaName = 249;

bool is_kafka_name(std::string_view name) {
  return !name.empty() && name.size() <= kLongestKafkaName && std::ranges::all_of(name, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.' || letter == '_' ||
           letter == '-';
  });
}

// No message quotes the item, which may be a secret in the wrong place.
std::pair<std::string, std::string> split_property(const Assignment& item, std::string_view example) {
  const std::string_view text = item.text();
  const std::size_t equals = text.find('=');
  std::string name(without_end_blanks(text.substr(0, equals)));
  if (equals == std::string_view::npos || !is_kafka_name(name))
    item.reject(fmt::format("each is written NAME=VALUE, as in \"{}\"", example));
  return {std::move(name), std::string(without_end_blanks(text.substr(equals + 1)))};
}

bool names_secret(std::string_view property) {
  constexpr std::array kMarks{"password", "passphrase", "secret", "key.pem", "oauthbearer.config", "jaas"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return property.find(mark) != property.npos; });
}

// Only the names are sealed: a value under a mistyped name could be a secret.
template <typename Map>
std::string format_names(const Map& map) {
  return format_list(map, [](const auto& entry) { return entry.first; });
}

void read_input_topics(Config& config, const Assignment& list) {
  config.kafka.input_topics.clear();
  for (const Assignment& item : list.items()) config.kafka.input_topics.push_back(read_kafka_topic(item));
}

void read_input_zone(Config& config, const Assignment& zone) {
  config.kafka.input_zone = zone.text();
  try {
    TimeZone::named(zone.value);
  } catch (const Error& error) {
    zone.reject(error.what());
  }
}

}  // namespace

void KafkaAccess::read_brokers(const Assignment& list) {
  brokers.clear();
  for (const Assignment& item : list.items()) {
    for (std::string_view rest = item.text(); !rest.empty();) {
      const std::string broker(without_end_blanks(rest.substr(0, rest.find(','))));
      rest.remove_prefix(std::min(rest.size(), rest.substr(0, rest.find(',')).size() + 1));
      if (broker.empty() || broker.find_first_of("@ /") != std::string::npos)
        item.reject("each broker is written HOST:PORT; the property security.protocol chooses TLS or SASL");
      brokers.push_back(broker);
    }
  }
}

void KafkaAccess::read_properties(const Assignment& list) {
  properties.clear();
  for (const Assignment& item : list.items()) {
    auto [name, value] = split_property(item, "security.protocol=SASL_SSL");
    if (names_secret(name))
      item.reject(
          fmt::format("{} is a secret: put it in a file, and name that among the secret files", name));
    properties[name] = std::move(value);
  }
}

void KafkaAccess::read_secret_files(const Assignment& list) {
  secret_files.clear();
  for (const Assignment& item : list.items()) {
    const auto [name, file] = split_property(item, "sasl.password=/etc/ratchetlog/kafka-password");
    secret_files[name] = item.base / file;
  }
}

const std::string& read_kafka_topic(const Assignment& name) {
  if (!is_kafka_name(name.text()) || name.value == "." || name.value == "..")
    name.reject(
        fmt::format("{:?} is not a topic's name: up to 249 letters, digits, '.', '_' and '-'", name.value));
  return name.value;
}

const std::string& read_kafka_group(const Assignment& name) {
  if (name.text().size() > kLongestKafkaName) name.reject("a group's name has at most 249 bytes");
  return name.value;
}

std::span<const Setting> kafka_settings() {
  static constexpr std::array<Setting, 8> kRows{{
      {"kafka.brokers", [](Config& c, const Assignment& a) { c.kafka.access.read_brokers(a); },
       [](const Config& c) { return format_list(c.kafka.access.brokers, std::identity()); }},
      {"kafka.properties", [](Config& c, const Assignment& a) { c.kafka.access.read_properties(a); },
       [](const Config& c) { return format_names(c.kafka.access.properties); }},
      {"kafka.secret_files", [](Config& c, const Assignment& a) { c.kafka.access.read_secret_files(a); },
       [](const Config& c) { return format_names(c.kafka.access.secret_files); }},
      {"kafka.input.topics", read_input_topics,
       [](const Config& c) { return format_list(c.kafka.input_topics, std::identity()); }},
      {"kafka.input.group", [](Config& c, const Assignment& a) { c.kafka.input_group = read_kafka_group(a); },
       [](const Config& c) { return fmt::format("{:?}", c.kafka.input_group); }},
      {"kafka.input.timezone", read_input_zone, [](const Config& c) { return c.kafka.input_zone; }},
      {"kafka.output.topic",
       [](Config& c, const Assignment& a) {
         c.kafka.output_topic = a.text() == "none" ? "" : read_kafka_topic(a);
       },
       [](const Config& c) { return c.kafka.output_topic.empty() ? "none" : c.kafka.output_topic; }},
      {"kafka.output.max_message",
       [](Config& c, const Assignment& a) {
         c.kafka.output_max_message = a.size(kSmallestKafkaMessage, 64 << 20);
       },
       [](const Config& c) { return format_size(c.kafka.output_max_message); }},
  }};
  return kRows;
}

}  // namespace ratchetlog
