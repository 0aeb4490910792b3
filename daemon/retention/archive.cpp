#include "daemon/retention/archive.hpp"

#include "daemon/files/file_name.hpp"
#include "schema/base/folder_listing.hpp"
#include "schema/base/new_file.hpp"
#include "schema/base/plural.hpp"
#include "schema/files/load.hpp"
#include "schema/store/newest_checkpoint.hpp"
#include "schema/store/open_source.hpp"
#include "schema/store/slice/verbatim.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog {
namespace {

RowSpan seals_of(const ArchiveJob& job) { return {job.after.number + 1, job.last.number}; }
RowSpan periods_of(const ArchiveJob& job) { return {job.after.period + 1, job.last.period}; }

std::string prefix_for(std::string_view log_name) {
  return as_file_name(std::string(log_name.substr(0, 100))) + "-";
}

std::filesystem::path unused_name(const ArchiveJob& job, std::string_view ending) {
  const std::string stem =
      fmt::format("{}{:010}-{:010}", prefix_for(job.key.name), periods_of(job).first, periods_of(job).last);
  // A crash may have come between an archive and its prune.
  for (int copy = 1;; ++copy) {
    auto path =
        job.destination / fmt::format("{}{}{}", stem, copy == 1 ? "" : fmt::format(".{}", copy), ending);
    if (!std::filesystem::exists(path)) return path;
  }
}

// The first key and the fresh ones.
std::vector<LogKeyPtr> keys_in(const ArchiveJob& job, const sign::Registry& registry) {
  std::vector<LogKeyPtr> keys{std::make_shared<LogKey>(job.key, registry)};
  for (const auto& file : std::filesystem::directory_iterator(job.folder.path)) {
    if (!is_public_key_name(file.path().filename().string())) continue;
    PublicKeyFile key = load_public_key(file);
    if (key.log() == job.key.log()) keys.push_back(std::make_shared<LogKey>(std::move(key), registry));
  }
  return keys;
}

// The seals on either side stay in the store. The archive must follow the one, and lead to the other.
std::vector<Checkpoint> neighbours_of(const ArchiveJob& job, ClosingSeals& source) {
  std::vector<Checkpoint> neighbours;
  source.reader()([&](LogQueries& store) {
    for (const std::int64_t number : {job.after.number, job.last.number + 1}) {
      if (auto checkpoint = checkpoint_of(store, store.seal(number)))
        neighbours.push_back(*std::move(checkpoint));
    }
  });
  return neighbours;
}

// Throws DamagedSlice.
void check_archive(const std::filesystem::path& archive, const ArchiveJob& job, ClosingSeals& source,
                   const sign::Registry& registry, const std::function<void()>& keep_going) {
  Request request{.stores = {archive}, .open = open_source, .keys = keys_in(job, registry), .partial = true};
  request.checkpoints = neighbours_of(job, source);
  request.accepts_discontinuities = true;
  request.now = RowSpan().last / 2;  // The age of earlier prunes is not the archive's concern.
  Report report;
  try {
    report = verify(request, registry, {}, [&](const Seal&) { keep_going(); });
  } catch (const DamagedCheckpoint&) {
    throw DamagedSlice("a seal next to {} is damaged", describe("seal", seals_of(job)));
  }
  for (const Finding& finding : report.findings.list()) {
    // Of course the archive ends before the seal that follows it.
    if (finding.fault != Fault::kRollback)
      throw DamagedSlice("{}: {}", name_of(finding.fault), finding.message());
  }
  if (const std::int64_t unsealed = source.records_below(job.last.end_seq) - report.records(); unsealed != 0)
    throw DamagedSlice("the store holds {} that no seal covers", counted(unsealed, "record"));
}

}  // namespace

void remove_archive_drafts(const std::filesystem::path& destination, std::string_view log_name) {
  remove_abandoned_drafts(destination, prefix_for(log_name));
}

Archive write_archive(const ArchiveJob& job, ClosingSeals& source, const sign::Registry& registry,
                      const std::function<void()>& keep_going) {
  std::error_code ignored;  // Making the file names the cause.
  std::filesystem::create_directories(job.destination, ignored);
  remove_archive_drafts(job.destination, job.key.name);
  Archive archive{unused_name(job, job.layout == Layout::kSegment ? ".seg" : ".db"),
                  {seals_of(job).first, seals_of(job).last, job.after.end_seq, job.last.end_seq}};
  try {
    NewFile file(archive.file, kGroupMayRead);
    const StoreReader reader = source.reader();
    copy_slice(
        {&reader, 1},
        {.seals = seals_of(job), .layout = job.layout, .on_copied = [&](const Seal&) { keep_going(); }},
        file.draft());
    check_archive(file.draft(), job, source, registry, keep_going);
    file.publish();
  } catch (const DamagedSlice& damage) {
    if (!job.keeps_damage) {
      throw Error(
          "nothing is archived or pruned, as what is due does not verify ({}); run 'ratchetlog verify', and "
          "then "
          "'ratchetlogctl prune --keep-damaged' to archive it as it is",
          damage.what());
    }
    archive.damage = damage.what();
    archive.file = unused_name(job, ".damaged.db");
    NewFile file(archive.file, kGroupMayRead);
    copy_verbatim(job.folder.store(), seals_of(job), periods_of(job), job.last.end_seq, file.draft());
    file.publish();
  }
  archive.contents.file_name = archive.file.filename();
  return archive;
}

}  // namespace ratchetlog
