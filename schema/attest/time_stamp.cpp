#include "schema/attest/time_stamp.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ts.h>

#include <ratchetlog/sign/sha256.hpp>

#include "schema/error.hpp"
#include "schema/text/escape.hpp"
#include "schema/text/saved_text.hpp"
#include "schema/time/calendar.hpp"

namespace ratchetlog {
namespace {

// Stamps have no key of the kind that notes know, so all of them go under one name and id.
constexpr std::string_view kStampName = "rfc3161";
constexpr std::uint32_t kStampKeyId = 0;
constexpr std::size_t kMaxRootsFile = 4 << 20;

template <typename Object>
std::unique_ptr<Object, void (*)(Object*)> owned(Object* object, void (*release)(Object*)) {
  return {object, release};
}

// Null unless the bytes are exactly one object.
template <typename Object>
auto from_der(Bytes der, Object* (*decode)(Object**, const unsigned char**, long), void (*release)(Object*)) {
  const unsigned char* position = der.data();
  auto object = owned(der.empty() ? nullptr : decode(nullptr, &position, std::ssize(der)), release);
  if (position != der.data() + der.size()) object.reset();
  ERR_clear_error();
  return object;
}

template <typename Object>
Buffer to_der(const Object* object, int (*encode)(const Object*, unsigned char**)) {
  Buffer der(static_cast<std::size_t>(std::max(encode(object, nullptr), 0)));
  unsigned char* position = der.data();
  if (!der.empty()) encode(object, &position);
  return der;
}

std::string_view content_of(const ASN1_STRING* string) {
  return text_of({ASN1_STRING_get0_data(string), static_cast<std::size_t>(ASN1_STRING_length(string))});
}

std::string last_openssl_error() {
  const char* detail = "";
  const char* reason = ERR_reason_error_string(ERR_peek_last_error_data(&detail, nullptr));
  std::string text = fmt::format("{} {}", reason != nullptr ? reason : "unknown error", detail);
  ERR_clear_error();
  return printable(text.substr(0, text.find_last_not_of(' ') + 1));
}

// In whole seconds, rounded up. Nothing if it is negative or more than a year.
std::optional<Micros> stated_accuracy(const TS_ACCURACY* accuracy) {
  if (accuracy == nullptr) return 0;
  const long seconds = ASN1_INTEGER_get(TS_ACCURACY_get_seconds(accuracy));
  if (seconds < 0 || seconds > 366 * kDay / kSecond) return std::nullopt;
  const bool has_fraction =
      TS_ACCURACY_get_millis(accuracy) != nullptr || TS_ACCURACY_get_micros(accuracy) != nullptr;
  return (seconds + (has_fraction ? 1 : 0)) * kSecond;
}

std::optional<Micros> stated_time(const ASN1_GENERALIZEDTIME* time) {
  std::tm utc{};
  if (time == nullptr || ASN1_TIME_to_tm(time, &utc) != 1) return std::nullopt;
  return to_instant({utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec});
}

// Block by block, as a system's bundle has more lines than any other file that people save.
std::string tidy_pem(std::string_view saved) {
  constexpr std::string_view kBegin = "-----BEGIN";
  const std::string text = as_utf8(saved).value_or("");
  std::string pem;
  for (std::size_t start = text.find(kBegin), end = 0; start != std::string::npos; start = end) {
    end = text.find(kBegin, start + 1);
    for (const std::string& line : tidy_lines(text.substr(start, end - start))) pem += line + "\n";
  }
  return pem;
}

}  // namespace

Digest stamp_imprint(const Checkpoint& checkpoint) {
  return sign::Sha256().update(bytes_of(checkpoint.text())).finish();
}

TsaRoots::TsaRoots(const std::filesystem::path& file) {
  const std::string saved = read_small_file(file, kMaxRootsFile);
  if (auto der = from_der(bytes_of(saved), d2i_X509, X509_free)) {
    certificates_.emplace_back(std::move(der));
    return;
  }
  const std::string pem = naming_in_errors(file.string(), [&] { return tidy_pem(saved); });
  const auto input = owned(BIO_new_mem_buf(pem.c_str(), static_cast<int>(pem.size())), BIO_free_all);
  const auto no_password = [](char*, int, int, void*) { return -1; };
  while (X509* certificate = PEM_read_bio_X509_AUX(input.get(), nullptr, no_password, nullptr))
    certificates_.emplace_back(certificate, X509_free);
  const bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (!reached_end) throw Error("{}: certificate {} is damaged", file.string(), certificates_.size() + 1);
  if (certificates_.empty()) throw Error("{}: holds no certificate, in PEM or DER", file.string());
}

std::string TsaRoots::name() const {
  const auto text = owned(BIO_new(BIO_s_mem()), BIO_free_all);
  X509_NAME_print_ex(text.get(), X509_get_subject_name(certificates_.front().get()), 0,
                     XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
  std::string name(200, '\0');
  const int length = BIO_read(text.get(), name.data(), static_cast<int>(name.size()));
  return printable(name.substr(0, static_cast<std::size_t>(std::max(length, 0))));
}

Buffer TimeStamp::request(const Digest& imprint, std::uint64_t nonce) {
  const auto request = owned(TS_REQ_new(), TS_REQ_free);
  const auto number = owned(ASN1_INTEGER_new(), ASN1_INTEGER_free);
  TS_MSG_IMPRINT* message = request ? TS_REQ_get_msg_imprint(request.get()) : nullptr;
  Digest hash = imprint;
  const bool built =
      message != nullptr && number && TS_REQ_set_version(request.get(), 1) == 1 &&
      X509_ALGOR_set0(TS_MSG_IMPRINT_get_algo(message), OBJ_nid2obj(NID_sha256), V_ASN1_NULL, nullptr) == 1 &&
      TS_MSG_IMPRINT_set_msg(message, hash.data(), sizeof hash) == 1 &&
      ASN1_INTEGER_set_uint64(number.get(), nonce) == 1 &&
      TS_REQ_set_nonce(request.get(), number.get()) == 1 && TS_REQ_set_cert_req(request.get(), 1) == 1;
  if (!built) throw Error("cannot make a time-stamp request: {}", last_openssl_error());
  return to_der(request.get(), i2d_TS_REQ);
}

TimeStamp TimeStamp::from_reply(Bytes reply, const Digest& imprint, std::uint64_t nonce) {
  const auto response = from_der(reply, d2i_TS_RESP, TS_RESP_free);
  if (!response) throw Error("the answer is not a time-stamp response");

  // OpenSSL has made sure that there is a token exactly if the status grants one.
  const PKCS7* token = TS_RESP_get_token(response.get());
  if (token == nullptr) {
    const TS_STATUS_INFO* status = TS_RESP_get_status_info(response.get());
    const auto* texts = TS_STATUS_INFO_get0_text(status);
    const auto why = sk_ASN1_UTF8STRING_num(texts) > 0 ? content_of(sk_ASN1_UTF8STRING_value(texts, 0))
                                                       : std::string_view("no reason given");
    throw Error("refused with status {}: {}", ASN1_INTEGER_get(TS_STATUS_INFO_get0_status(status)),
                printable(why.substr(0, 200)));
  }
  std::optional<TimeStamp> stamp = from_token(to_der(token, i2d_PKCS7));
  if (!stamp) throw Error("the stamp is malformed, or not of a SHA-256 hash");
  if (stamp->imprint_ != imprint) throw Error("the stamp is of something else than the checkpoint");
  if (stamp->nonce_ != nonce) throw Error("the stamp answers another request");
  return std::move(*stamp);
}

std::optional<TimeStamp> TimeStamp::from_token(Bytes token) {
  if (token.size() > kMaxSize) return std::nullopt;
  auto parsed = from_der(token, d2i_PKCS7, PKCS7_free);
  // OpenSSL 3.0 follows each of these pointers without a look.
  const bool has_content = parsed && PKCS7_type_is_signed(parsed) && parsed->d.sign != nullptr &&
                           parsed->d.sign->contents != nullptr && parsed->d.sign->contents->d.ptr != nullptr;
  const auto info = owned(has_content ? PKCS7_to_TS_TST_INFO(parsed.get()) : nullptr, TS_TST_INFO_free);
  if (!info) {
    ERR_clear_error();
    return std::nullopt;
  }

  TS_MSG_IMPRINT* message = TS_TST_INFO_get_msg_imprint(info.get());
  const bool is_sha256 = OBJ_obj2nid(TS_MSG_IMPRINT_get_algo(message)->algorithm) == NID_sha256;
  const auto imprint = to_digest(bytes_of(content_of(TS_MSG_IMPRINT_get_msg(message))));
  const auto made_at = stated_time(TS_TST_INFO_get_time(info.get()));
  const auto accuracy = stated_accuracy(TS_TST_INFO_get_accuracy(info.get()));
  TimeStamp stamp;
  const ASN1_INTEGER* nonce = TS_TST_INFO_get_nonce(info.get());
  if (std::uint64_t value = 0; nonce != nullptr && ASN1_INTEGER_get_uint64(&value, nonce) == 1)
    stamp.nonce_ = value;
  ERR_clear_error();
  if (TS_TST_INFO_get_version(info.get()) != 1 || !is_sha256 || !imprint || !made_at || !accuracy)
    return std::nullopt;

  stamp.token_.assign(token.begin(), token.end());
  stamp.parsed_ = std::move(parsed);
  stamp.imprint_ = *imprint;
  stamp.made_at_ = *made_at;
  stamp.accuracy_ = *accuracy;
  return stamp;
}

bool TimeStamp::is_carried_by(const SignatureLine& line) {
  return line.name == kStampName && line.key_id == kStampKeyId;
}

SignatureLine TimeStamp::line() const { return {std::string(kStampName), kStampKeyId, token_}; }

std::optional<std::string> TimeStamp::fault_under(const TsaRoots& roots) const {
  const auto store = owned(X509_STORE_new(), X509_STORE_free);
  if (!store) throw std::bad_alloc();
  for (const auto& certificate : roots.certificates()) X509_STORE_add_cert(store.get(), certificate.get());
  X509_STORE_set_flags(store.get(), X509_V_FLAG_PARTIAL_CHAIN);
  X509_VERIFY_PARAM_set_time(X509_STORE_get0_param(store.get()), made_at_ / kSecond);
  if (TS_RESP_verify_signature(parsed_.get(), nullptr, store.get(), nullptr) == 1) return std::nullopt;
  return last_openssl_error();
}

}  // namespace ratchetlog
