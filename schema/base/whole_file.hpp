// The one way in which a file is written under another name and then renamed. A reader, and a crash, find the
// old file or all of the new one. Both calls throw Error, naming the file.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string_view>

#include "schema/base/file_io.hpp"

namespace ratchetlog {

// What to do if the name is taken. A replaced file is not wiped, so it must hold no secret.
enum class IfPresent {
  kRefuse,
  kReplace,
  kKeep,  // No error: of several writers at once, the first wins.
};

// The calls that reach the disk. A caller replaces them to set an owner, to skip syncing, or to inject
// faults.
struct DiskCalls {
  std::function<void(const std::filesystem::path&, Bytes, mode_t)> write = write_file;
  std::function<void(const std::filesystem::path&)> sync = sync_path;
};

// Syncs a finished draft, gives it its name, and syncs the folder. The caller removes a draft that is left.
void rename_draft(const std::filesystem::path& draft, const std::filesystem::path& file, IfPresent if_present,
                  const DiskCalls& disk = {});

// Writes a hidden draft beside `file`, and renames it. With kReplace, the file must have only one writer.
void write_whole_file(const std::filesystem::path& file, std::string_view text, mode_t mode,
                      IfPresent if_present = IfPresent::kReplace, const DiskCalls& disk = {});

}  // namespace ratchetlog
