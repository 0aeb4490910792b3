#include "daemon/fetch/fetch.hpp"

#include <set>
#include <thread>

#include "daemon/fetch/fetch_report.hpp"
#include "daemon/fetch/ledger.hpp"
#include "daemon/fetch/segment_check.hpp"
#include "daemon/s3/bucket.hpp"
#include "daemon/seal/folder.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/typed_time.hpp"
#include "schema/base/whole_file.hpp"
#include "schema/store/segment/shipped_name.hpp"

namespace ratchetlog::fetch {
namespace {

namespace fs = std::filesystem;

// A shipped segment ends at 8 MiB, and its last seal can have 64 MiB of text.
constexpr std::uint64_t kLargestSegment = 128 << 20;

// What is larger, and does not begin as a segment, is not read to its end.
constexpr std::uint64_t kLargestOtherObject = 1 << 20;
constexpr std::string_view kSegmentStart = "ratchetlog segment ";

// Junk is evidence, so some is kept, where no check looks for segments.
constexpr const char* kJunkFolder = "set-aside";
constexpr std::uint64_t kRoomForJunk = 256 << 20;
constexpr std::uint64_t kLeastFileSize = 4096;

constexpr int kAttempts = 3;

struct NoSegment : std::exception {};

// Tries again after what may pass, such as a broken connection or a busy server.
template <typename Call>
auto with_retries(Call call) {
  for (int attempt = 1;; ++attempt) {
    try {
      return call();
    } catch (const Error& error) {
      const auto* refusal = dynamic_cast<const s3::Refusal*>(&error);
      if (attempt == kAttempts || (refusal != nullptr && refusal->status() < 500 && refusal->status() != 429))
        throw;
    }
    std::this_thread::sleep_for(attempt * std::chrono::milliseconds(250));
  }
}

std::optional<ShippedName> shipped_name_in(const std::string& key) {
  return ShippedName::parse(std::string_view(key).substr(key.rfind('/') + 1));
}

std::optional<Micros> instant_in(const std::string& text) {
  try {
    return parse_typed_time(text, 0).instant;
  } catch (const Error&) {
    return std::nullopt;
  }
}

class Fetcher {
 public:
  Fetcher(const s3::BucketSettings& source, const FetchOptions& options, const sign::Registry& registry)
      : bucket_(source), options_(options), registry_(registry) {
    std::error_code absent;
    for (const fs::directory_entry& each : fs::directory_iterator(options.out / kJunkFolder, absent))
      junk_bytes_ += std::max(size_of_file(each), kLeastFileSize);
  }

  FetchOutcome run() {
    std::optional<s3::ListPosition> position;
    do {
      const s3::VersionPage page =
          with_retries([&] { return bucket_.list(position, options_.page_size, never_); });
      for (const s3::Version& version : page.versions) take(version);
      position = page.next;
    } while (position);

    for (const auto& [identity, fetched] : ledger_.all()) {
      if (fetched.is_signed && !fetched.is_listed && has_file_of(fetched) &&
          !may_have_expired(fetched.file, Clock().wall())) {
        report_.add(Oddity::kGone, nullptr, fetched.file,
                    "an earlier run fetched it, and the bucket has lost it");
      }
    }
    if (report_.is_empty()) throw Error("there is nothing below this prefix");
    for (const std::string& folder : folders_of_other_keys_) {
      report_.note(fmt::format(
          "The segments in {} rest on a later key, which 'ratchetlog verify' must be given too. If it is not "
          "yours, move that folder away.",
          folder));
    }
    if (lacks_versioning_) {
      report_.note(
          "Some objects were put while the bucket kept no versions, so overwriting or deleting them leaves "
          "no "
          "trace.");
    }
    return report_.finish();
  }

 private:
  void take(const s3::Version& version) {
    // What consoles make to show an empty folder.
    if (version.key.ends_with('/') && version.size == 0) return;
    if (version.is_delete_marker) {
      if (may_have_expired(version.key, instant_in(version.modified))) return;
      return report_.add(Oddity::kDeleteMarker, &version, "", "someone has deleted the object");
    }
    report_.count_version();
    lacks_versioning_ = lacks_versioning_ || version.id == "null";
    const FetchedVersion* fetched = ledger_.look_up(version);
    if (fetched == nullptr || (fetched->is_signed && !has_file_of(*fetched))) fetched = copy(version);
    if (fetched == nullptr) return;

    const fs::path above_date = fs::path(fetched->file).parent_path().parent_path();
    if (above_date.has_parent_path()) folders_of_other_keys_.insert(above_date);
    if (fetched->is_signed && fetched->fits_its_name) return;
    const bool is_rival = !fetched->fits_its_name && shipped_name_in(version.key);
    report_.add(is_rival ? Oddity::kRival : Oddity::kStray, &version, fetched->file,
                fmt::format("{}, and {}",
                            is_rival ? "it is not what the host put under this name" : "no host put it there",
                            fetched->is_signed
                                ? "its seals are signed, so 'ratchetlog verify' shows whether it is a fork"
                                : "it is junk: " + fetched->why));
  }

  // Null if that is reported, and left for the next run.
  const FetchedVersion* copy(const s3::Version& version) {
    const auto unread_junk = [&](std::string why) { return &ledger_.add(version, {.why = std::move(why)}); };
    if (version.size > kLargestSegment) return unread_junk(fmt::format("it has {} bytes", version.size));
    if (!s3::Bucket::can_be_asked_for(version)) return unread_junk("its name leads into another folder");
    std::string bytes;
    try {
      bytes = with_retries([&] { return download(version); });
    } catch (const NoSegment&) {
      return unread_junk("it is not a segment");
    } catch (const s3::Refusal& refusal) {
      return leave(version, "", refusal.what());
    }

    const std::optional<ShippedName> name = shipped_name_in(version.key);
    FetchedVersion fetched{.fits_its_name = name && name->hash == ShippedName::hash_part(bytes_of(bytes))};
    SegmentVerdict verdict = check_segment(bytes_of(bytes), registry_);
    if (verdict.kind == SegmentVerdict::Kind::kSigned) {
      fetched.is_signed = true;
      fetched.file = std::move(verdict.text);
      if (keep(fetched.file, bytes)) report_.count_copied();
    } else {
      fetched.file = set_aside(version, bytes);
      fetched.why = std::move(verdict.text);
    }
    if (verdict.kind == SegmentVerdict::Kind::kUnknown && fetched.fits_its_name)
      return leave(version, fetched.file, fetched.why);
    return &ledger_.add(version, std::move(fetched));
  }

  const FetchedVersion* leave(const s3::Version& version, const std::string& file, const std::string& why) {
    if (!shipped_name_in(version.key)) report_.add(Oddity::kStray, &version, "", "no host put it there");
    report_.add(Oddity::kNotCopied, &version, file, why);
    return nullptr;
  }

  std::string download(const s3::Version& version) {
    std::string bytes;
    const auto take_piece = [&](std::string_view piece) {
      bytes += piece;
      if (version.size > kLargestOtherObject && bytes.size() >= kSegmentStart.size() &&
          !bytes.starts_with(kSegmentStart))
        throw NoSegment();
    };
    bucket_.get(version, take_piece, never_);
    if (bytes.size() != version.size) throw s3::Refusal(500, "its size is not the one that was listed");
    return bytes;
  }

  // False if it is there already. It stays as it is then, since it may have been redacted.
  bool keep(const std::string& file, std::string_view bytes) const {
    const fs::path path = options_.out / file;
    if (fs::exists(path)) return false;
    fs::create_directories(path.parent_path());
    write_whole_file(path, bytes, kGroupMayRead, IfPresent::kKeep);
    return true;
  }

  std::string set_aside(const s3::Version& version, std::string_view bytes) {
    const std::uint64_t size = std::max<std::uint64_t>(bytes.size(), kLeastFileSize);
    if (junk_bytes_ + size > kRoomForJunk) return "";
    std::string file = fmt::format("{}/{}", kJunkFolder, identity_of(version));
    if (keep(file, bytes)) junk_bytes_ += size;
    return file;
  }

  bool has_file_of(const FetchedVersion& fetched) const { return fs::exists(options_.out / fetched.file); }

  // By the date in a segment's path, which is no later than the day on which it was put.
  bool may_have_expired(const fs::path& path, std::optional<Micros> at) const {
    if (!options_.expiry || !at) return false;
    const std::optional<Micros> day = instant_in(path.parent_path().filename().string() + "T00:00:00Z");
    return day && *day + *options_.expiry <= *at;
  }

  s3::Bucket bucket_;
  const FetchOptions& options_;
  const sign::Registry& registry_;
  const std::atomic<bool> never_ = false;
  Ledger ledger_{options_.out, bucket_.settings().http_url() + "/" + bucket_.settings().prefix};
  FetchReport report_{options_.json};
  std::uint64_t junk_bytes_ = 0;
  std::set<std::string> folders_of_other_keys_;
  bool lacks_versioning_ = false;
};

}  // namespace

FetchOutcome fetch_all(const s3::BucketSettings& source, const FetchOptions& options,
                       const sign::Registry& registry) {
  std::error_code error;
  fs::create_directories(options.out, error);
  if (error) throw Error("{}: {}", options.out.string(), error.message());
  return naming_in_errors("s3://" + source.place(), [&] { return Fetcher(source, options, registry).run(); });
}

}  // namespace ratchetlog::fetch
