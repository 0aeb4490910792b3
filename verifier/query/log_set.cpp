#include "verifier/query/log_set.hpp"

#include <algorithm>
#include <map>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/folder_listing.hpp"
#include "schema/files/load.hpp"
#include "schema/log/format/secret_key.hpp"
#include "schema/store/open_source.hpp"
#include "verifier/options/shipped_copy.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kFewestOpenStores = 2;

struct FilesOfLog {
  std::string name;
  std::vector<std::string> keys;
  std::vector<std::string> stores;
};

using FilesByLog = std::map<Digest, FilesOfLog>;

// What is no key in a folder is passed over: a store that lacks its key is a finding anyway.
FilesByLog keys_by_log(const std::vector<std::string>& arguments) {
  FilesByLog logs;
  const auto add = [&](const std::string& path) {
    const PublicKeyFile key = load_public_key(path);
    logs.try_emplace(key.log(), FilesOfLog{key.name}).first->second.keys.push_back(path);
  };
  for (const std::string& argument : arguments) {
    std::error_code absent;  // Loading it names the cause.
    if (!std::filesystem::is_directory(argument, absent)) {
      add(argument);
      continue;
    }
    bool has_key = false;
    std::string first_failure;
    for (const std::filesystem::path& file : key_files_in(argument)) {
      try {
        add(file);
        has_key = true;
      } catch (const Error& error) {
        if (first_failure.empty()) first_failure = fmt::format(" ({})", error.what());
      }
    }
    if (!has_key) throw Error("{}: is a folder with no public key in it{}", argument, first_failure);
  }
  return logs;
}

std::optional<Digest> log_claimed_by(const std::filesystem::path& store) {
  const auto source = open_source(store);
  if (!source->schema().tables_readable) return std::nullopt;
  const auto key = source->read([](LogQueries& queries) { return queries.key_for(0); });
  return key ? std::optional(key->log()) : std::nullopt;
}

void assign_stores(FilesByLog& logs, const std::vector<std::string>& arguments) {
  std::vector<std::string> unclaimed;
  for (const std::filesystem::path& store : expand_folders(arguments)) {
    const auto log = logs.size() > 1 ? logs.find(log_claimed_by(store).value_or(Digest{})) : logs.begin();
    (log != logs.end() ? log->second.stores : unclaimed).push_back(store);
  }
  auto first = std::ranges::find_if(logs, [](const auto& log) { return !log.second.stores.empty(); });
  std::ranges::copy(unclaimed,
                    std::back_inserter((first != logs.end() ? first : logs.begin())->second.stores));
}

// So that each log gets the same instant, and the user is told once how it was read.
void spell_out_times(CheckOptions& options) {
  const Micros now = Clock().wall();
  const auto spell_out = [&](std::string_view option, std::string& text) {
    text = format_instant(read_time(option, text, now));
  };
  for (std::string& text : options.compromised_at) spell_out("--compromised-at", text);
  if (options.not_before) spell_out("--not-before", *options.not_before);
  if (options.records_since) spell_out("--records-since", *options.records_since);
}

// A witness's copy has no seal. It goes to every log, since only its name says which it is of.
std::optional<Digest> log_of_checkpoint(const std::string& path) {
  try {
    return load_checkpoint(path).seal.log;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// What is of none of the logs stays, so that it is refused.
CheckOptions options_for(const Digest& log, const FilesByLog& logs, CheckOptions options) {
  options.keys = logs.at(log).keys;
  options.stores = logs.at(log).stores;
  if (logs.size() == 1) return options;
  const auto is_another = [&](const std::optional<Digest>& other) {
    return other && other != log && logs.contains(*other);
  };
  std::erase_if(options.checkpoints,
                [&](const std::string& path) { return is_another(log_of_checkpoint(path)); });
  std::erase_if(options.stolen_keys,
                [&](const std::string& path) { return is_another(load_secret_key(path).public_key.log()); });
  return options;
}

}  // namespace

LogSet::LogSet(const LogSetOptions& options) : options_(options), registry_(registry_of(options.check)) {
  FilesByLog logs = keys_by_log(options.check.keys);
  assign_stores(logs, options.check.stores);
  for (const auto& [log, files] : logs) {
    if (files.stores.empty())
      warnings_.push_back(fmt::format("No store is of the log '{}' ({:.16}), whose key was given.",
                                      printable(files.name), to_hex(log)));
  }
  std::erase_if(logs, [](const auto& log) { return log.second.stores.empty(); });

  CheckOptions shared = options.check;
  if (logs.size() > 1) {
    if (!shared.compromised_periods.empty()) {
      throw Error(
          "--compromised-period: each log has periods of its own; search one log, or use --compromised-at");
    }
    spell_out_times(shared);
  }
  std::map<std::string, int> namesakes;
  for (const auto& log : logs) ++namesakes[log.second.name];
  for (const auto& [log, files] : logs) {
    Request request = request_of(options_for(log, logs, shared), registry_);
    allow_for_shipped_segments(options.check.stores, request);
    if (request.is_shipped_copy && !request.partial && request.checkpoints.empty() && !request.not_before) {
      warnings_.emplace_back(
          "Shipped segments cannot prove where a log ends, so later records may be gone; see --not-before.");
    }
    request.jobs = std::max<std::size_t>(request.jobs / logs.size(), 1);
    request.most_open_stores = std::max(request.most_open_stores / logs.size(), kFewestOpenStores);
    members_.push_back(
        {namesakes[files.name] > 1 ? fmt::format("{}#{:.8}", files.name, to_hex(log)) : files.name,
         std::move(request)});
  }
  std::ranges::sort(members_, {}, &Log::name);
}

}  // namespace ratchetlog
