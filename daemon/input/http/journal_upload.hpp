// What systemd-journal-upload sends to /upload: entries in the journal's export format.
#pragma once

#include "daemon/input/http/refusal.hpp"
#include "daemon/input/journal/export_reader.hpp"

namespace ratchetlog::input {

// `entry`, with the time of receipt, the transport and the peer of `blank`.
inline Record received_like(const Record& blank, Record entry) {
  entry.received_at = blank.received_at;
  entry.transport = blank.transport;
  entry.peer = blank.peer;
  return entry;
}

HttpRefusal refusal_of_upload(const BadJournalExport& fault);

}  // namespace ratchetlog::input
