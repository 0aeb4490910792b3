#include "daemon/files/shipped_path.hpp"

#include "daemon/files/file_name.hpp"
#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/store/segment/shipped_name.hpp"

namespace ratchetlog {

std::vector<PublicKeyFile> root_keys_of(LogQueries& queries) {
  std::vector<PublicKeyFile> roots;
  for (auto row = queries.key_row_after(-1); row; row = queries.key_row_after(row->file.first_period())) {
    if (row->handover.empty()) roots.push_back(row->file);
  }
  return roots;
}

std::string shipped_path_of(LogQueries& queries, Bytes segment, const std::string& mark) {
  const std::optional<SealRow> first = queries.oldest_seal();
  const std::optional<SealRow> last = queries.newest_seal();
  const std::optional<PublicKeyFile> any_key = queries.key_for(0);
  if (!first || !last || !any_key) throw Error("the segment lacks a key or a seal");
  const std::vector<PublicKeyFile> roots = root_keys_of(queries);
  const PublicKeyFile& key = roots.empty() ? *any_key : roots.back();

  const ShippedName name{ShippedName::log_part(key.log()),
                         {first->seal.number, last->seal.number},
                         ShippedName::hash_part(segment),
                         mark};
  return fmt::format("{}-{:.8}/{}{:.10}/{}", as_file_name(key.name), to_hex(key.log()),
                     key.succession ? fmt::format("key-{:.8}/", key.fingerprint()) : "",
                     format_instant(last->seal.sealed_at), name.text());
}

}  // namespace ratchetlog
