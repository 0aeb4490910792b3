// `ratchetlogctl fetch`.
#include "daemon/fetch/fetch.hpp"
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/config/listener_url.hpp"
#include "daemon/service/service.hpp"

namespace ratchetlog {
namespace {

struct FetchArguments {
  std::string url;
  fetch::FetchOptions options;
  std::optional<std::string> expiry;
  std::map<std::string, std::optional<std::string>> url_options;
};

DestinationUrl read_bucket_url(const std::string& text) {
  constexpr std::string_view kScheme = "s3://";
  const Assignment url{.origin = "fetch", .key = "URL", .value = text};
  if (!text.starts_with(kScheme)) url.reject("give s3://BUCKET/PREFIX");
  const std::size_t end = std::min(text.find('?'), text.size());
  return {url, "s3", text.substr(kScheme.size(), end - kScheme.size()),
          read_query(url, std::string_view(text).substr(std::min(end + 1, text.size())))};
}

void run_fetch(FetchArguments& arguments, const Target& target) {
  DestinationUrl url = read_bucket_url(arguments.url);
  for (const auto& [name, value] : arguments.url_options) {
    if (!value) continue;
    std::erase_if(url.options, [&name = name](const Assignment& each) { return each.key == name; });
    url.options.push_back({.origin = "fetch", .key = name, .value = *value});
  }
  if (arguments.expiry) {
    const Assignment expiry{.origin = "fetch", .key = "--expiry", .value = *arguments.expiry};
    arguments.options.expiry = expiry.duration(0, 36'500 * kDay);
  }
  const fetch::FetchOutcome outcome =
      fetch::fetch_all(s3::BucketSettings::read(url), arguments.options, registry_with(target.plugins));
  if (outcome != fetch::FetchOutcome::kClean) std::exit(static_cast<int>(outcome));
}

}  // namespace

void add_fetch_command(CLI::App& app, Target& target) {
  const auto given = std::make_shared<FetchArguments>();
  CLI::App& command = *app.add_subcommand(
      "fetch", "Copy the logs in a bucket to a folder, and report deleted or shadowed objects");
  const auto option = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->allow_extra_args(false);
  };
  option("URL", given->url, "", "s3://BUCKET/PREFIX, as in ship.to")->required();
  option("--out", given->options.out, "DIR", "Where to keep the segments; it gains what it lacks")
      ->required();
  option("--endpoint", given->url_options["endpoint"], "URL", "The server, if it is not Amazon's");
  option("--region", given->url_options["region"], "NAME", "The bucket's region");
  option("--credentials", given->url_options["credentials"], "FILE",
         "A file in AWS's format for credentials");
  option("--profile", given->url_options["profile"], "NAME", "The section of that file");
  option("--credentials-command", given->url_options["credentials_command"], "COMMAND",
         "Prints credentials as JSON, like a credential_process");
  option("--ca", given->url_options["ca"], "FILE", "Trust these authorities instead of the system's");
  option("--expiry", given->expiry, "DURATION", "The bucket's own rules delete objects that are this old");
  option("--page-size", given->options.page_size, "NUMBER", "How many versions to list in one request")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000).description(""));
  option("--plugin", target.plugins, "FILE", "A shared object with a signature scheme");
  command.add_flag("--json", given->options.json, "Print one JSON object for each finding, and a summary");
  command.footer(
      "Exit codes: 0 if all was copied; 1 if not; 3 if someone has deleted, shadowed or added objects.");
  command.callback([given, &target] { run_fetch(*given, target); });
}

}  // namespace ratchetlog
