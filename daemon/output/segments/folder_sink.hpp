// Keeps segments in a folder, which may be on a server that hangs, or on a disk that is not mounted.
#pragma once

#include <filesystem>
#include <memory>

#include "daemon/output/segments/segment_sink.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog::output {

// `mount_note` is a file on the host, which remembers where the folder's file system is mounted. A call that
// takes longer than `timeout` fails.
std::unique_ptr<SegmentSink> make_folder_sink(std::filesystem::path folder, std::filesystem::path mount_note,
                                              Micros timeout);

}  // namespace ratchetlog::output
