// One function for each kind of body that is read whole. Each throws HttpRefusal, and may change the body.
#pragma once

#include "daemon/input/common/listener_policy.hpp"
#include "daemon/input/http/staged_records.hpp"
#include "daemon/net/http/server_message.hpp"

namespace ratchetlog::input {

struct DecodeJob {
  ServerRequest& request;
  ListenerPolicy& policy;  // For its parser.
  StagedRecords& records;
};

void decode_otlp_protobuf(const DecodeJob& job);
void decode_otlp_json(const DecodeJob& job);
void decode_hec_events(const DecodeJob& job);
void decode_hec_raw(const DecodeJob& job);
void decode_lines(const DecodeJob& job);
void decode_journal_export(const DecodeJob& job);

}  // namespace ratchetlog::input
