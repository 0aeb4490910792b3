#include "daemon/s3/credentials.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include "daemon/config/assignment.hpp"
#include "daemon/process/run_command.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/lower_case.hpp"
#include "schema/base/quoted.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/typed_time.hpp"

namespace ratchetlog::s3 {
namespace {

constexpr std::size_t kMaxCredentialText = 256 << 10;
constexpr Micros kCommandTimeout = kMinute;

// A request that is under way must not outlive its credentials.
constexpr Micros kRenewalMargin = 5 * kMinute;

Credentials checked_credentials(Credentials credentials) {
  if (credentials.key_id.empty() || credentials.secret.empty())
    throw Error("lacks the key's id or its secret");
  const auto is_visible = [](unsigned char each) { return each > ' ' && each < 0x7f; };
  const auto is_control = [](unsigned char each) { return each < ' '; };
  if (!std::ranges::all_of(credentials.key_id + credentials.session_token, is_visible) ||
      std::ranges::any_of(credentials.secret, is_control)) {
    throw Error("has a key or a token with a blank or another character that none has");
  }
  return credentials;
}

// Without the quotes around it, or a comment after it.
std::string bare_value(std::string_view value) {
  if (!is_in_quotes(value)) {
    value =
        value.substr(0, std::min({value.find(" #"), value.find(" ;"), value.find("\t#"), value.find("\t;")}));
    value = without_end_blanks(value);
  }
  return std::string(is_in_quotes(value) ? value.substr(1, value.size() - 2) : value);
}

std::map<std::string, std::string> settings_of_profile(std::string_view text, const std::string& profile) {
  std::map<std::string, std::string> settings;
  bool is_inside = false;
  bool was_found = false;
  for (const std::string& saved : tidy_lines(text)) {
    const std::string_view line = saved;
    const std::size_t equals = line.find_first_of("=:");
    if (line.starts_with('[')) {
      const std::string_view name = without_end_blanks(line.substr(1, line.find(']') - 1));
      is_inside = name == profile || name == "profile " + profile;
      was_found = was_found || is_inside;
    } else if (is_inside && equals != std::string_view::npos) {
      // A comment's key starts with its mark, and so is never asked for.
      const std::string key = in_lower_case(without_end_blanks(line.substr(0, equals)));
      settings[key] = without_end_blanks(line.substr(equals + 1));
    }
  }
  if (!was_found) throw Error("has no section [{}]", profile);
  return settings;
}

std::vector<std::string> aws_variables() {
  std::vector<std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    if (std::string_view(*each).starts_with("AWS_")) variables.emplace_back(*each);
  }
  return variables;
}

}  // namespace

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return std::string(without_end_blanks(value != nullptr ? value : ""));
}

Credentials parse_process_output(std::string_view output) {
  // Nothing that is needed is nested, and dropping the rest at once bounds the depth.
  const auto is_shallow = [](int depth, auto /*event*/, auto& /*value*/) { return depth <= 1; };
  const nlohmann::json object = nlohmann::json::parse(as_utf8(output).value_or(""), is_shallow, false);
  if (!object.is_object()) throw Error("did not print a JSON object");
  if (object.contains("Version") && object.at("Version") != 1) throw Error("printed another Version than 1");
  const auto member = [&](const char* name) {
    if (!object.contains(name) || object.at(name).is_null()) return std::string();
    if (!object.at(name).is_string()) throw Error("printed a member {} that is not a string", name);
    return object.at(name).get<std::string>();
  };
  Credentials credentials{member("AccessKeyId"), member("SecretAccessKey"), member("SessionToken")};
  if (const std::string expiration = member("Expiration"); !expiration.empty()) {
    try {
      credentials.expires_at = parse_typed_time(expiration, Clock().wall()).instant;
    } catch (const Error&) {
      throw Error("printed an Expiration that is not a time such as 2026-03-04T14:00:00Z");
    }
  }
  return checked_credentials(std::move(credentials));
}

Credentials CredentialSource::get(const std::atomic<bool>& cancelled) {
  if (!settings_.command.empty()) return ask_command(settings_.command, cancelled);
  if (!settings_.file.empty()) return read_file(settings_.file, cancelled);
  if (settings_.profile.empty() && !variable("AWS_ACCESS_KEY_ID").empty()) {
    return naming_in_errors("the environment", [] {
      return checked_credentials(
          {variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"), variable("AWS_SESSION_TOKEN")});
    });
  }
  if (const std::string named = variable("AWS_SHARED_CREDENTIALS_FILE"); !named.empty())
    return read_file(named, cancelled);
  const std::filesystem::path usual = variable("HOME") + "/.aws/credentials";
  if (std::error_code absent; std::filesystem::exists(usual, absent)) return read_file(usual, cancelled);
  throw Error(
      "no credentials; give the option `credentials` or `credentials_command`, or set AWS_ACCESS_KEY_ID and "
      "AWS_SECRET_ACCESS_KEY");
}

Credentials CredentialSource::ask_command(const std::vector<std::string>& words,
                                          const std::atomic<bool>& cancelled) {
  if (from_command_ && Clock().wall() < ask_again_at_) return *from_command_;
  from_command_ = naming_in_errors("the command for credentials", [&] {
    const CommandResult result = run_command({.words = words,
                                              .variables = aws_variables(),
                                              .kept = CommandRun::Stream::kOutput,
                                              .most_kept = kMaxCredentialText,
                                              .timeout = kCommandTimeout},
                                             cancelled);
    if (result.failure) throw Error("{}", *result.failure);
    return parse_process_output(result.text);
  });
  const std::optional<Micros> end = from_command_->expires_at;
  ask_again_at_ = end ? *end - std::clamp<Micros>((*end - Clock().wall()) / 2, 0, kRenewalMargin)
                      : std::numeric_limits<Micros>::max();
  return *from_command_;
}

Credentials CredentialSource::read_file(const std::filesystem::path& file,
                                        const std::atomic<bool>& cancelled) {
  std::string profile = settings_.profile.empty() ? variable("AWS_PROFILE") : settings_.profile;
  if (profile.empty()) profile = "default";
  return parse_small_file(file, kMaxCredentialText, [&](std::string_view text) {
    std::map<std::string, std::string> settings = settings_of_profile(text, profile);
    if (settings["aws_access_key_id"].empty() && !settings["credential_process"].empty())
      return ask_command({"/bin/sh", "-c", settings["credential_process"]}, cancelled);
    return checked_credentials({bare_value(settings["aws_access_key_id"]),
                                bare_value(settings["aws_secret_access_key"]),
                                bare_value(settings["aws_session_token"])});
  });
}

}  // namespace ratchetlog::s3
