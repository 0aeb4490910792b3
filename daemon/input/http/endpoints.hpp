// The paths that an HTTP listener serves, and the form of the answers on each.
#pragma once

#include <span>

#include "daemon/input/http/decoders.hpp"
#include "daemon/input/http/refusal.hpp"

namespace ratchetlog::input {

enum class Endpoint { kUnknown, kOtlpProtobuf, kOtlpJson, kHecEvent, kHecRaw, kHealth, kUpload, kLines };

Endpoint endpoint_of(const ServerRequest& head);

// Requires an endpoint that takes records.
void decode_body(Endpoint endpoint, const DecodeJob& job);

ServerResponse success_response(Endpoint endpoint);
ServerResponse refusal_response(Endpoint endpoint, const HttpRefusal& refusal);

// The answer of /v1/lines. `proofs` is null unless they were asked for.
ServerResponse receipt_response(std::span<const std::int64_t> seqs, const RecordSink::Proofs* proofs);

}  // namespace ratchetlog::input
