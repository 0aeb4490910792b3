#include "daemon/input/http/journal_upload.hpp"

#include <fmt/core.h>

#include "daemon/input/http/decoders.hpp"

namespace ratchetlog::input {

HttpRefusal refusal_of_upload(const BadJournalExport& fault) {
  return {400, fmt::format("the body is not in the journal's export format: it {}", fault.what())};
}

void decode_journal_export(const DecodeJob& job) try {
  const JournalExportReader::OnEntry on_entry = [&](const Record& entry) {
    job.records.add(received_like(job.records.blank(), entry));
  };
  JournalExportReader reader(JournalExportReader::Origin::kUpload, job.records.max_message());
  reader.feed(job.request.body, on_entry);
  reader.finish(on_entry);
} catch (const BadJournalExport& fault) {
  throw refusal_of_upload(fault);
}

}  // namespace ratchetlog::input
