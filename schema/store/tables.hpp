// The SQL of a store. A verifier compares these texts to the letter, so changing one changes the format.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "schema/source/stored.hpp"

namespace ratchetlog::sql {

inline constexpr int kApplicationId = 0x52544c47;  // "RTLG"
inline constexpr int kStoreFormat = 1;

// Larger pages load a little faster, but a quiet log rewrites four of them for every message.
inline constexpr int kPageSize = 8192;

struct Object {
  std::string_view type;
  std::string_view name;
  std::string_view definition;
  std::optional<Layout> only_in;

  bool is_in(Layout layout) const { return only_in.value_or(layout) == layout; }
};

inline constexpr std::array kObjects{
    Object{"table", "keys", R"(CREATE TABLE keys (
  first_period INTEGER PRIMARY KEY,
  file TEXT,
  handover BLOB
))"},
    Object{"table", "key_paths", R"(CREATE TABLE key_paths (
  period INTEGER PRIMARY KEY,
  parent INTEGER,
  keep INTEGER,
  bytes BLOB
))"},
    Object{"table", "seals", R"(CREATE TABLE seals (
  number INTEGER PRIMARY KEY,
  period INTEGER,
  kind TEXT,
  sealed_at INTEGER,
  run INTEGER,
  first_seq INTEGER,
  count INTEGER,
  earliest INTEGER,
  latest INTEGER,
  batch BLOB,
  deadline INTEGER,
  root BLOB,
  keeps_frontier INTEGER,
  previous BLOB,
  tail BLOB,
  extensions BLOB,
  key_path_used INTEGER,
  signature BLOB,
  frontier BLOB,
  seed BLOB,
  salts BLOB,
  leaves BLOB
))"},
    Object{"table", "records", R"(CREATE TABLE records (
  seq INTEGER PRIMARY KEY,
  received_at INTEGER,
  transport INTEGER,
  peer TEXT,
  priority INTEGER,
  event_time INTEGER,
  host_at INTEGER,
  app_at INTEGER,
  procid_at INTEGER,
  msgid_at INTEGER,
  message_start INTEGER,
  message_trim INTEGER,
  sd TEXT,
  full_length INTEGER,
  raw BLOB
))",
           Layout::kRows},
    Object{"table", "blocks", R"(CREATE TABLE blocks (
  first_seq INTEGER PRIMARY KEY,
  count INTEGER,
  content BLOB
))",
           Layout::kPacked},
    Object{"table", "redactions", R"(CREATE TABLE redactions (
  seq INTEGER PRIMARY KEY,
  leaf BLOB,
  ordered_at INTEGER,
  reason TEXT,
  signature BLOB
))"},
    Object{"table", "attestations", R"(CREATE TABLE attestations (
  seal INTEGER PRIMARY KEY,
  proofs BLOB
))"},
    Object{"table", "tail", R"(CREATE TABLE tail (
  token BLOB,
  secret BLOB
))"},
    Object{"view", "entries", R"(CREATE VIEW entries AS SELECT
  seq,
  strftime('%Y-%m-%dT%H:%M:%S', received_at / 1000000, 'unixepoch')
    || printf('.%06dZ', received_at % 1000000) AS received_at,
  CASE transport WHEN 0 THEN 'udp' WHEN 1 THEN 'tcp' WHEN 2 THEN 'tls' WHEN 3 THEN 'relp' WHEN 4 THEN 'unix'
    WHEN 5 THEN 'journal' WHEN 6 THEN 'file' WHEN 7 THEN 'kafka' WHEN 8 THEN 'saots' WHEN 9 THEN 'self'
    END AS transport,
  peer,
  priority >> 3 AS facility,
  priority & 7 AS severity,
  CAST(substr(raw, (host_at >> 8) + 1, host_at & 255) AS TEXT) AS host,
  CAST(substr(raw, (app_at >> 8) + 1, app_at & 255) AS TEXT) AS app,
  CAST(substr(raw, (procid_at >> 8) + 1, procid_at & 255) AS TEXT) AS procid,
  CAST(substr(raw, (msgid_at >> 8) + 1, msgid_at & 255) AS TEXT) AS msgid,
  strftime('%Y-%m-%dT%H:%M:%S', event_time / 1000000 - (event_time % 1000000 < 0), 'unixepoch')
    || printf('.%06dZ', (event_time % 1000000 + 1000000) % 1000000) AS event_time,
  sd,
  coalesce(CAST(substr(raw, message_start + 1, length(raw) - message_start - message_trim) AS TEXT), '')
    AS message,
  full_length,
  raw
FROM records)",
           Layout::kRows},
};

}  // namespace ratchetlog::sql
