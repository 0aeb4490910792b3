// The system calls behind a durable write. Each throws Error, naming the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>

#include "schema/base/bytes.hpp"
#include "schema/base/descriptor.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

// Both take the cause from errno.
[[noreturn]] void fail_on(const std::filesystem::path& path);
void require_io(bool succeeded, const std::filesystem::path& path);

void write_all(const Descriptor& file, Bytes bytes, const std::filesystem::path& path);

// Creates or empties the file first, and follows no link. Does not sync.
void write_file(const std::filesystem::path& file, Bytes content, mode_t mode);

// A file or a folder.
void sync_path(const std::filesystem::path& path);

// 0 if there is no such file.
std::uint64_t size_of_file(const std::filesystem::path& file);

// A new name lasts only once this is synced.
std::filesystem::path folder_of(const std::filesystem::path& file);

// Takes an exclusive flock. False if another process still holds it after `timeout`.
[[nodiscard]] bool lock_within(Micros timeout, const Descriptor& file, const std::filesystem::path& path);

}  // namespace ratchetlog
