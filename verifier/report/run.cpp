#include "verifier/report/run.hpp"

#include <fstream>

#include "schema/base/new_file.hpp"
#include "schema/store/open_source.hpp"
#include "verifier/output/result.hpp"
#include "verifier/output/summary.hpp"
#include "verifier/report/page/page.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog {
namespace {

// Like the store's, since the page can quote it.
constexpr mode_t kPageMode = 0640;

InputFiles inputs_of(const ReportOptions& options) {
  InputFiles inputs;
  for (const auto& store : expand_folders(options.check.stores)) inputs.add_store(store);
  for (const GivenOption& option : options.given) {
    if (option.kind == GivenOption::Kind::kFile) inputs.add(option.name, option.value);
  }
  return inputs;
}

bool is_report_or_empty(const std::filesystem::path& path) {
  std::string start(kPageOpening.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kPageOpening || std::filesystem::is_empty(path);
}

// A slip of the hand must not cost evidence, whether or not it is among the inputs.
void require_expendable(const std::filesystem::path& out, const InputFiles& inputs) {
  if (out.empty()) throw Error("--out: give the name of a file, such as report.html");
  if (inputs.includes(out)) throw Error("{}: belongs to the evidence; give --out another name", out.string());
  std::error_code error;
  const auto status = std::filesystem::symlink_status(out, error);
  if (!exists(status) || (is_regular_file(status) && is_report_or_empty(out))) return;
  throw Error("{}: exists, and is not an earlier report; give --out another name", out.string());
}

std::string working_folder() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::current_path(error);
  return error ? "(unknown)" : folder.string();
}

}  // namespace

int run_report(const ReportOptions& options) {
  const bool to_standard_output = options.out == "-";
  if (to_standard_output && options.json) throw Error("--json and --out - would both use standard output");
  InputFiles inputs = inputs_of(options);
  std::optional<NewFile> file;  // Made first, so that a bad name does not waste a long check.
  if (!to_standard_output) {
    require_expendable(options.out, inputs);
    file.emplace(options.out, kPageMode, IfPresent::kReplace);
  }

  const sign::Registry registry = registry_of(options.check);
  const Request request = request_of(options.check, registry);
  // The page must not list the segments of other logs, which the check passes over.
  inputs.keep_only_stores(request.stores);
  PageData data(request);
  Matches matches(selection_of(options.selection));
  const bool selects = matches.were_asked_for();
  const Report report = verify(
      request, registry,
      [&](const Entry& entry) {
        data.add(entry);
        if (selects) matches.add(entry);
      },
      [&](const Seal& seal) { data.add(seal); });

  const std::string page = report_page({request, report, data, inputs.hash(),
                                        repeatable_command(options.check.stores, options.given, request.now),
                                        working_folder(), selects ? &matches : nullptr});
  if (file) {
    file->append(page);
    file->publish();
    write_result(options.json ? summary_as_json(report) : summary_for_people(report));
  } else {
    write_result(page);
  }
  return static_cast<int>(report.verdict());
}

}  // namespace ratchetlog
