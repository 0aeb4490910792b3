#include "daemon/fetch/fetch_report.hpp"

#include <array>

#include "schema/base/escape.hpp"
#include "schema/base/plural.hpp"

namespace ratchetlog::fetch {
namespace {

constexpr std::array kOddityNames{"delete-marker", "rival", "stray", "gone", "not-copied"};

std::string json_text_or_null(std::string_view text) {
  if (text.empty()) return "null";
  std::string out;
  append_json_string(out, text);
  return out;
}

}  // namespace

void FetchReport::add(Oddity oddity, const s3::Version* version, const std::string& file,
                      const std::string& text) {
  ++(oddity == Oddity::kNotCopied ? not_copied_ : signs_);
  const char* name = kOddityNames.at(static_cast<std::size_t>(oddity));
  const s3::Version of = version != nullptr ? *version : s3::Version();
  if (json_) {
    fmt::print(R"({{"kind":"{}","object":{},"version":{},"modified":{},"file":{},"message":{}}})"
               "\n",
               name, json_text_or_null(of.key), json_text_or_null(of.id), json_text_or_null(of.modified),
               json_text_or_null(file), json_text_or_null(text));
    return;
  }
  // The quotes keep a name from posing as the rest of the line.
  const std::string object =
      version != nullptr
          ? fmt::format("{}, version {} of {}: ", json_text_or_null(of.key), of.id, of.modified)
          : "";
  fmt::print("{}\n", printable(fmt::format("{}: {}{}{}{}", name, object, text,
                                           file.empty() ? "" : "; kept as ", file)));
}

FetchOutcome FetchReport::finish() const {
  const FetchOutcome outcome = signs_ > 0        ? FetchOutcome::kInterfered
                               : not_copied_ > 0 ? FetchOutcome::kIncomplete
                                                 : FetchOutcome::kClean;
  if (json_) {
    std::string notes;
    for (const std::string& each : notes_) notes += (notes.empty() ? "" : ",") + json_text_or_null(each);
    fmt::print(
        R"({{"kind":"summary","versions":{},"copied":{},"not_copied":{},"interference":{},"notes":[{}]}})"
        "\n",
        versions_, copied_, not_copied_, signs_, notes);
    return outcome;
  }
  for (const std::string& each : notes_) fmt::print("{}\n", printable(each));
  fmt::print("Copied {} of {} in the bucket.\n", counted(copied_, "new segment"),
             counted(versions_, "version"));
  if (not_copied_ > 0) fmt::print("The copy is incomplete, by {}.\n", counted(not_copied_, "version"));
  if (signs_ > 0) {
    fmt::print("Someone has deleted, shadowed or added objects: see the {} above. Now verify the copy.\n",
               counted(signs_, "finding"));
  }
  return outcome;
}

}  // namespace ratchetlog::fetch
