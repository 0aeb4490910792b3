#include "daemon/input/http/admission.hpp"

#include <algorithm>

#include "schema/base/codecs.hpp"

namespace ratchetlog::input {
namespace {

// "Bearer TOKEN", "Splunk TOKEN", or "Basic" with the token as the password. Empty for anything else.
std::string token_in(std::string_view authorization) {
  const std::size_t space = std::min(authorization.find(' '), authorization.size());
  const std::string scheme = in_lower_case(authorization.substr(0, space));
  const std::string_view rest =
      authorization.substr(std::min(authorization.find_first_not_of(' ', space), authorization.size()));
  if (scheme == "bearer" || scheme == "splunk") return std::string(rest);
  const Buffer decoded = scheme == "basic" ? from_base64(rest).value_or(Buffer()) : Buffer();
  const std::string_view user_and_password = text_of(decoded);
  return std::string(user_and_password.substr(user_and_password.find(':') + 1));
}

std::string sender_of_request(const ServerRequest& head, Endpoint endpoint, const TokenList& tokens) {
  if (tokens.empty()) {
    // Otherwise any page that is open in a browser on this host could write to the log.
    if (head.header("origin").empty()) return "";
    throw HttpRefusal(403, "a web page may send only to a listener that has tokens");
  }
  const std::string token = token_in(head.header("authorization"));
  if (token.empty()) throw HttpRefusal(401, "a token is required, as in \"Authorization: Bearer TOKEN\"");
  if (const std::string* name = tokens.name_of(token)) return *name;
  const bool is_hec = endpoint == Endpoint::kHecEvent || endpoint == Endpoint::kHecRaw;
  throw HttpRefusal(is_hec ? 403 : 401, "the token is not one of this listener's");
}

}  // namespace

Admission admit_request(const ServerRequest& head, Endpoint endpoint, const ListenerPolicy& policy) {
  if (endpoint == Endpoint::kUnknown)
    throw HttpRefusal(404, "no such path; there are /v1/logs, /v1/lines, /services/collector and /upload");
  // Docker asks with OPTIONS before it starts a container.
  if (endpoint == Endpoint::kHealth || head.method == "OPTIONS") return {};
  Admission admission{.has_records = true, .sender = sender_of_request(head, endpoint, policy.tokens())};
  if (head.method != "POST" && head.method != "PUT") throw HttpRefusal(405, "records are sent with POST");

  const std::string coding = in_lower_case(head.header("content-encoding"));
  admission.is_packed = coding == "gzip" || coding == "x-gzip" || coding == "deflate";
  if (!admission.is_packed && !coding.empty() && coding != "identity")
    throw HttpRefusal(415, "the only compression that is taken is gzip");
  const std::string transfer = in_lower_case(head.header("transfer-encoding"));
  if (!transfer.empty() && transfer != "chunked")
    throw HttpRefusal(415, "name a compression in Content-Encoding, not in Transfer-Encoding");

  const auto proof = head.query.find("proof");
  admission.wants_proofs = endpoint == Endpoint::kLines && proof != head.query.end() &&
                           proof->second != "0" && proof->second != "false";
  return admission;
}

}  // namespace ratchetlog::input
