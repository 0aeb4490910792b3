#include "daemon/input/file/import_plan.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <numeric>

#include "daemon/input/file/input_file.hpp"
#include "daemon/input/file/text_lines.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

Micros written_by_of(const PlannedFile& file) { return file.changed_at.value_or(Clock().wall()); }

void take_survey(PlannedFile& file, const FileSurvey& survey) {
  file.facts = survey.facts(written_by_of(file));
  file.start = survey.start(written_by_of(file));
}

// `family` holds places in `files`. Programs number their files in both directions, so times that have their
// year go before names.
void sort_family(std::vector<std::size_t>& family, const std::vector<PlannedFile>& files) {
  std::ranges::stable_sort(family, [&](std::size_t a, std::size_t b) {
    return files[a].rotated.newness < files[b].rotated.newness;
  });
  if (std::ranges::all_of(family,
                          [&](std::size_t i) { return files[i].start && !files[i].facts.first_year; })) {
    std::ranges::stable_sort(family, {}, [&](std::size_t i) { return *files[i].start; });
  }
}

// Copying gives all files one date. A file that ends just before the next begins is then better dated by
// that.
void date_by_successors(const std::vector<std::size_t>& family, std::vector<PlannedFile>& files,
                        const std::vector<FileSurvey>& surveys) {
  for (std::size_t i = family.size() - 1; i > 0; --i) {
    PlannedFile& older = files[family[i - 1]];
    const FileSurvey& survey = surveys[family[i - 1]];
    const std::optional<Micros> next_start = files[family[i]].start;
    if (!next_start || *next_start >= written_by_of(older)) continue;
    const auto end = survey.end_without_year(*next_start);
    if (!end || *next_start - *end > 31 * kDay) continue;
    older.facts = survey.facts(*next_start);
    older.start = survey.start(*next_start);
  }
}

}  // namespace

std::string PlannedFile::name() const { return path == "-" ? "standard input" : printable(path); }

ImportPlan::ImportPlan(const std::vector<std::string>& paths, ImportOptions options, KnownContents known)
    : options_(std::move(options)), known_(std::move(known)) {
  if (options_.text.encoding) require_known_encoding(*options_.text.encoding);
  std::vector<FileSurvey> surveys;
  for (const std::string& path : paths) {
    PlannedFile& file = files_.emplace_back(PlannedFile{.path = path, .rotated = RotatedName::of(path)});
    surveys.push_back(
        naming_file_in_errors(file, [&] { return check(file, files_.size() == paths.size()); }));
    if (auto warning = repeat_warning(file)) warnings_.push_back(std::move(*warning));
  }
  put_in_order(surveys);
}

FileSurvey ImportPlan::check(PlannedFile& file, bool is_last) {
  FileSurvey survey(options_.zone);
  const struct stat status = examine_input(file.path);
  if (S_ISREG(status.st_mode)) {
    if (total_bytes_) *total_bytes_ += static_cast<std::uint64_t>(status.st_size);
    // Archives and images often reset the time to 1970 or 1980.
    constexpr std::int64_t kYear1990 = 631'152'000;
    const std::int64_t changed = std::min<std::int64_t>(status.st_mtime, Clock().wall() / kSecond);
    if (changed > kYear1990) file.changed_at = changed * kSecond;
    file.can_be_read_twice = file.path != "-";
  } else {
    total_bytes_.reset();
  }
  if (!file.can_be_read_twice) {
    if (options_.skip_imported) throw BadInput("--skip-imported needs a file that it can read twice");
    return survey;
  }

  ContentHasher hasher(known_);
  // The files after this one are compared with all of it.
  const auto wants_hash = [&] { return !is_last || hasher.wants_more(); };
  std::uint64_t count = 0;
  const Framer::OnFrame on_line = [&](const Frame& line) {
    ++count;
    if (survey.wants_more()) survey.add(line.bytes);
    if (wants_hash()) hasher.add(line.bytes);
  };
  TextLines lines(std::make_unique<InputFile>(file.path, [](std::uint64_t) {}), options_.text);
  const auto repeats_all = [&] { return hasher.repeat() && hasher.repeat()->lines == count; };
  while (lines.read_some(on_line) &&
         (lines.may_be_damaged() || survey.wants_more() || wants_hash() || repeats_all())) {
  }
  take_survey(file, survey);
  file.repeat = hasher.repeat();
  file.is_all_repeat = repeats_all();
  if (!is_last) {
    for (const KnownContent& content : hasher.contents(file.name())) known_.emplace(content.size, content);
  }
  return survey;
}

std::optional<std::string> ImportPlan::examine_pipe(PlannedFile& file, std::unique_ptr<Source> start) const {
  FileSurvey survey(options_.zone);
  ContentHasher hasher(known_);
  try {
    TextLines lines(std::move(start), options_.text);
    while (lines.read_some([&](const Frame& line) {
      if (survey.wants_more()) survey.add(line.bytes);
      hasher.add(line.bytes);
    })) {
    }
    file.is_all_repeat = hasher.repeat() && hasher.repeat()->lines == hasher.lines();
  } catch (const BadInput&) {
    // The import reports a fault when it gets there, with the lines before it stored.
  }
  take_survey(file, survey);
  file.repeat = hasher.repeat();
  return repeat_warning(file);
}

void ImportPlan::put_in_order(const std::vector<FileSurvey>& surveys) {
  std::map<std::string, std::vector<std::size_t>> families;
  for (std::size_t i = 0; i < files_.size(); ++i) families[files_[i].rotated.family].push_back(i);

  // When each file begins, made to rise within its family, and its place there.
  std::vector<std::pair<Micros, std::size_t>> ages(files_.size());
  for (auto& [name, family] : families) {
    sort_family(family, files_);
    date_by_successors(family, files_, surveys);
    const auto newer = std::ranges::adjacent_find(family, std::greater());
    const bool in_order = options_.oldest_first || newer == family.end();
    if (!in_order) {
      warnings_.push_back(fmt::format(
          "{} comes before the older {}, and a log keeps that order; --oldest-first sorts rotated files",
          files_[newer[1]].name(), files_[newer[0]].name()));
    }
    Micros start = std::numeric_limits<Micros>::min();
    for (std::size_t place = 0; place < family.size(); ++place) {
      PlannedFile& file = files_[family[place]];
      file.follows_in_rotation =
          in_order && place > 0 && file.rotated.newness != files_[family[place - 1]].rotated.newness;
      // A file without times, such as an empty one, must not hold back the rest of its family.
      if (file.start || family.size() == 1) start = std::max(start, file.start.value_or(written_by_of(file)));
      ages[family[place]] = {start, place};
    }
  }
  if (!options_.oldest_first) return;
  std::vector<std::size_t> order(files_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return ages[i]; });
  std::vector<PlannedFile> sorted;
  sorted.reserve(order.size());
  for (const std::size_t i : order) sorted.push_back(std::move(files_[i]));
  files_ = std::move(sorted);
}

std::optional<std::string> ImportPlan::repeat_warning(const PlannedFile& file) const {
  if (!file.repeat) return std::nullopt;
  const auto& [known, lines] = *file.repeat;
  if (known.is_whole && options_.skip_imported) return std::nullopt;
  const std::string what =
      file.is_all_repeat ? "this was"
      : lines == 1       ? "the first line was"
                         : fmt::format("{}the first {} lines were", known.is_whole ? "" : "at least ", lines);
  const std::string when = known.imported_at ? fmt::format("imported from {} on {}", known.name,
                                                           format_for_people(*known.imported_at))
                                             : fmt::format("given in this import as {}", known.name);
  const bool can_skip = known.is_whole && file.can_be_read_twice;
  return fmt::format("{}: {} already {}, and will be stored again{}", file.name(), what, when,
                     can_skip ? "; --skip-imported leaves out such lines" : "");
}

}  // namespace ratchetlog
