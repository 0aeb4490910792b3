#include "verifier/index/folder.hpp"

#include "schema/base/codecs.hpp"
#include "schema/base/new_file.hpp"
#include "schema/base/version.hpp"

namespace ratchetlog::indexing {

std::filesystem::path folder_for_log(const std::filesystem::path& index, const Digest& log) {
  return index / to_hex(log);
}

LogIndex read_log_index(const std::filesystem::path& index, const Digest& log) {
  LogIndex found{folder_for_log(index, log)};
  std::error_code failure;
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(found.folder, failure)) {
    if (entry.path().extension() == ".idx") files.push_back(entry.path());
  }
  if (failure && failure != std::errc::no_such_file_or_directory)
    throw Error("{}: {}", found.folder.string(), failure.message());

  std::ranges::sort(files);
  for (const std::filesystem::path& file : files) {
    try {
      Part part(SegmentBytes::in_file(file), file.string());
      if (part.header().log != log) throw Error("{}: of another log", file.string());
      found.parts.push_back(std::move(part));
    } catch (const NewerFormat& error) {
      found.unusable.push_back({file, error.what(), true});
    } catch (const Error& error) {
      found.unusable.push_back({file, error.what()});
    }
  }
  return found;
}

std::filesystem::path save_part(const std::filesystem::path& folder, Bytes file) {
  // A part ends with the checksum of its header, which covers the rest.
  std::filesystem::path path = folder / (to_hex(file.last(sizeof(std::uint64_t))) + ".idx");
  NewFile draft(path, 0640, IfPresent::kReplace);
  draft.append(text_of(file));
  draft.publish();
  return path;
}

}  // namespace ratchetlog::indexing
