#include <cstdlib>

#include "daemon/s3/credentials.hpp"
#include "daemon/s3/xml.hpp"
#include "schema/base/error.hpp"
#include "schema/store/segment/shipped_name.hpp"

using namespace ratchetlog;

// What a bucket's server answers, the names in it, and what a command for credentials prints.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = text_of(Bytes(data, size));
  s3::parse_error(text);
  try {
    for (const s3::Version& version : s3::parse_version_page(text).versions) {
      const std::optional<ShippedName> name = ShippedName::parse(version.key);
      if (name && name->text().find('/') != std::string::npos) std::abort();
    }
  } catch (const Error&) {
  }
  try {
    const s3::Credentials credentials = s3::parse_process_output(text);
    if ((credentials.key_id + credentials.session_token).find_first_of("\r\n") != std::string::npos)
      std::abort();
  } catch (const Error&) {
  }
  return 0;
}
