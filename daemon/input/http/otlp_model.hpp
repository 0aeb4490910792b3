// OpenTelemetry's log records, as both of OTLP's encodings are read into them, and how they become events.
// Values become plain JSON: {"stringValue": "a"} becomes "a", and bytes become base64.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "daemon/input/http/staged_records.hpp"

namespace ratchetlog::input {

// Of arrays and maps in one another. In JSON each takes up to four levels of kDeepestJson.
inline constexpr int kDeepestOtlpValue = 20;

// Throws HttpRefusal beyond that.
void check_otlp_depth(int depth);

// Replaces the comma after the last member or item, if there is one.
void close_json(std::string& out, char bracket);

class OtlpAttributes {
 public:
  enum Role { kHost, kApp, kProcid, kRoles };

  // `value` is JSON.
  void add(std::string_view key, std::string_view value);
  void clear();

  // Each is followed by a comma.
  const std::string& members() const { return members_; }

  // The best value for that field of a record, or empty.
  std::string_view name_for(Role role) const;

 private:
  struct Pick {
    std::size_t rank = SIZE_MAX;  // Lower is better.
    std::size_t start = 0;        // In `members_`.
    std::size_t size = 0;
  };

  std::string members_;
  std::array<Pick, kRoles> picks_;
};

// The resource or the scope that records share.
struct OtlpOrigin {
  std::string_view name;  // These two are a scope's.
  std::string_view version;
  std::string_view schema_url;
  std::uint64_t dropped_attributes = 0;
  OtlpAttributes attributes;
};

struct OtlpRecord {
  struct Scalars {
    std::uint64_t time = 0;  // In nanoseconds; 0 if absent.
    std::uint64_t observed_time = 0;
    std::uint64_t severity_number = 0;
    std::uint64_t flags = 0;
    std::uint64_t dropped_attributes = 0;
    std::string_view severity_text;
    std::string_view event_name;
    std::string_view body_type;  // "json" or "bytes"; empty for a string.
  } scalars;
  std::string trace_id;  // In hex.
  std::string span_id;
  std::string body;
  OtlpAttributes attributes;

  void clear();
};

class OtlpStager {
 public:
  explicit OtlpStager(StagedRecords& records) : records_(records) {}

  // For the records that follow. `resource` must outlive them.
  void set_resource(const OtlpOrigin& resource);
  void set_scope(const OtlpOrigin& scope);

  // Throws HttpRefusal if attributes that are still being read have grown too large.
  void check_size(const OtlpAttributes& attributes) const;

  // Takes the body. Throws HttpRefusal.
  void add(OtlpRecord& record);

 private:
  struct Written {
    std::string properties;
    std::string attributes;
  };

  void write(std::string_view kind, const OtlpOrigin& origin, Written& out);

  StagedRecords& records_;
  const OtlpAttributes* resource_attributes_ = nullptr;
  std::size_t origins_ = 0;
  Written resource_;
  Written scope_;
  StructuredEvent event_;
};

}  // namespace ratchetlog::input
