#include "schema/store/mirror/arrival_times.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <ratchetlog/sign/sha256.hpp>
#include <sstream>

#include "schema/base/codecs.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/whole_file.hpp"
#include "schema/store/mirror/folder.hpp"

namespace ratchetlog {
namespace {

constexpr std::int64_t kSealsInArrivalsFile = 16384;
constexpr std::size_t kArrivalSize = 32;
constexpr std::size_t kMaxArrivalsFile = 64 << 20;

// Far above any date, and so low that sums cannot overflow.
constexpr Micros kLatestArrival = Micros{1} << 61;

std::array<std::uint8_t, 16> tag_of(const SealArrival& arrival) {
  ByteWriter out;
  out.bytes(bytes_of("ratchetlog arrival 1\n")).bytes(arrival.hash).integer(arrival.time);
  const Digest hash = sign::Sha256().update(out.view()).finish();
  std::array<std::uint8_t, 16> tag{};
  std::copy_n(hash.begin(), tag.size(), tag.begin());
  return tag;
}

std::int64_t first_in_file_of(std::int64_t number) { return number - number % kSealsInArrivalsFile; }

std::filesystem::path arrivals_file(const std::filesystem::path& out, const Digest& log, std::int64_t first) {
  return arrivals_folder_in(out) / to_hex(log) / std::to_string(first);
}

// Writes over a last entry that a crash or a full disk has cut short.
void append_durably(const std::filesystem::path& path, Bytes bytes) {
  constexpr auto kUnit = static_cast<off_t>(kArrivalSize);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0640));
  if (!file) fail_on(path);
  const off_t size = lseek(file.get(), 0, SEEK_END);
  require_io(size >= 0 && (size % kUnit == 0 || lseek(file.get(), size - size % kUnit, SEEK_SET) >= 0), path);
  write_all(file, bytes, path);
  require_io(fdatasync(file.get()) == 0, path);
  if (size < kUnit) sync_path(folder_of(path));
}

std::vector<ForwardStep> parse_forward_steps(std::string_view text) {
  std::vector<ForwardStep> steps;
  for (const std::string& line : tidy_lines(text)) {
    std::istringstream words(line);
    ForwardStep& step = steps.emplace_back();
    if (!(words >> step.first >> step.last >> step.by) || !words.eof() || step.by < 0 ||
        step.by > kLatestArrival)
      throw Error("line {} is not three numbers", steps.size());
  }
  return steps;
}

std::vector<ForwardStep> read_forward_steps(const std::filesystem::path& out) {
  const std::filesystem::path file = forward_steps_file_in(out);
  if (access(file.c_str(), F_OK) != 0 && errno == ENOENT) return {};
  return parse_small_file(file, 1 << 20, parse_forward_steps);
}

}  // namespace

std::filesystem::path arrivals_folder_in(const std::filesystem::path& out) {
  return mirror_notes_in(out) / "arrivals";
}

std::filesystem::path forward_steps_file_in(const std::filesystem::path& out) {
  return mirror_notes_in(out) / "clock-steps";
}

void record_arrivals(const std::filesystem::path& out, const Digest& log,
                     std::span<const SealArrival> arrivals) {
  std::map<std::int64_t, ByteWriter> by_file;
  for (const SealArrival& each : arrivals)
    by_file[first_in_file_of(each.number)].integer(each.number).integer(each.time).bytes(tag_of(each));
  for (const auto& [first, bytes] : by_file) {
    const std::filesystem::path file = arrivals_file(out, log, first);
    std::error_code opening_says_why;
    if (create_directories(file.parent_path(), opening_says_why)) sync_path(arrivals_folder_in(out));
    append_durably(file, bytes.view());
  }
}

// Not appended: a line that was cut short, or saved without its end, would run into the next.
void record_forward_step(const std::filesystem::path& out, const ForwardStep& step) {
  const std::filesystem::path notes = mirror_notes_in(out);
  const Descriptor lock(open(notes.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock) fail_on(notes);
  if (!lock_within(kSecond, lock, notes)) throw Error("{}: held by another mirror", notes.string());
  std::vector<ForwardStep> steps = read_forward_steps(out);
  steps.push_back(step);
  std::string text;
  for (const ForwardStep& each : steps) text += fmt::format("{} {} {}\n", each.first, each.last, each.by);
  write_whole_file(forward_steps_file_in(out), text, 0640);
}

void remove_arrivals_before(const std::filesystem::path& out, const Digest& log, std::int64_t number) {
  std::error_code absent;
  for (const auto& file :
       std::filesystem::directory_iterator(arrivals_folder_in(out) / to_hex(log), absent)) {
    const std::optional<std::int64_t> first = parse_count(file.path().filename().native());
    if (first && *first < first_in_file_of(number)) require_io(unlink(file.path().c_str()) == 0, file);
  }
}

ArrivalTimes::ArrivalTimes(std::filesystem::path out)
    : out_(std::move(out)), steps_(read_forward_steps(out_)) {}

void ArrivalTimes::load(const Digest& log, std::int64_t first) {
  loaded_.reset();
  stored_.clear();
  const std::filesystem::path file = arrivals_file(out_, log, first);
  const bool is_absent = access(file.c_str(), F_OK) != 0 && errno == ENOENT;
  const std::string bytes = is_absent ? std::string() : read_small_file(file, kMaxArrivalsFile);
  for (ByteReader in(bytes_of(bytes)); in.rest().size() >= kArrivalSize;) {
    Stored each{in.integer<std::int64_t>(), in.integer<Micros>(), {}};
    put_bytes(each.tag.data(), in.bytes(each.tag.size()));
    if (each.time >= 0 && each.time <= kLatestArrival) stored_.push_back(each);
  }
  std::ranges::sort(stored_, {}, &Stored::number);
  loaded_ = {log, first};
}

std::optional<Micros> ArrivalTimes::time_of(const Digest& log, std::int64_t number, const Digest& hash,
                                            Micros least) {
  if (loaded_ != std::pair(log, first_in_file_of(number))) load(log, first_in_file_of(number));
  std::optional<Micros> earliest;
  for (auto each = std::ranges::lower_bound(stored_, number, {}, &Stored::number);
       each != stored_.end() && each->number == number; ++each) {
    if (each->tag != tag_of({number, hash, each->time})) continue;
    Micros time = each->time;
    for (const ForwardStep& step : steps_) {
      if (step.first <= each->time && each->time <= step.last)
        time = std::min(time + step.by, kLatestArrival);
    }
    if (time >= least) earliest = std::min(time, earliest.value_or(time));
  }
  return earliest;
}

}  // namespace ratchetlog
