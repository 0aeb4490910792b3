// Redacts a record in a segment by writing the segment anew. Only the record's chunk is unpacked: the others
// are copied as they are, with any damage.
#pragma once

#include "schema/store/segment/bytes.hpp"
#include "schema/store/segment/writer.hpp"

namespace ratchetlog {

// Both return false, and write nothing, if that had been done already. They throw Error unless `key` pins the
// officer who signed the order, for this very record.
bool redact_segment(const SegmentBytes& segment, const Redaction& order, const PublicKeyFile& key,
                    const SegmentWriter::Sink& out);

// Replaces the file at one stroke, so it needs room for a second copy meanwhile. `before_erasing` runs when
// only that is left to do, and may throw to refuse.
bool redact_segment_file(const std::filesystem::path& file, const Redaction& order, const PublicKeyFile& key,
                         const std::function<void()>& before_erasing = {});

}  // namespace ratchetlog
