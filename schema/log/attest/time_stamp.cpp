#include "schema/log/attest/time_stamp.hpp"

#include <openssl/cms.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ts.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/calendar.hpp"
#include "schema/base/error.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog {
namespace {

// Stamps have no key of the kind that notes know, so all of them go under one name. The verifier of 1.0.0
// reads those of id 0 as PKCS #7, and takes a failure for tampering. So what only CMS allows has another id.
constexpr std::string_view kStampName = "rfc3161";
constexpr std::uint32_t kPkcs7StampId = 0;
constexpr std::uint32_t kCmsStampId = 1;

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

// Of a time such as 20260304120000.25Z, rounded up.
Micros stated_fraction(std::string_view time) {
  if (time.find('.') == std::string_view::npos) return 0;
  time.remove_prefix(time.find('.') + 1);
  Micros fraction = 0;
  Micros unit = kSecond;
  for (const char digit : time.substr(0, time.find_first_not_of("0123456789"))) {
    unit /= 10;
    if (unit == 0 && digit != '0') return fraction + 1;
    fraction += unit * (digit - '0');
  }
  return fraction;
}

std::optional<Micros> stated_time(const ASN1_GENERALIZEDTIME* time) {
  std::tm utc{};
  if (time == nullptr || ASN1_TIME_to_tm(time, &utc) != 1) return std::nullopt;
  const auto second =
      to_instant({utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec});
  return second ? std::optional(*second + stated_fraction(content_of(time))) : std::nullopt;
}

void free_sequence(ASN1_SEQUENCE_ANY* sequence) { sk_ASN1_TYPE_pop_free(sequence, ASN1_TYPE_free); }

// The encoding of that member. Empty unless there is one, and it is a sequence itself.
Bytes sequence_at(const ASN1_SEQUENCE_ANY* sequence, int index) {
  const ASN1_TYPE* member = sk_ASN1_TYPE_value(sequence, index);
  if (member == nullptr || member->type != V_ASN1_SEQUENCE) return {};
  return bytes_of(content_of(member->value.sequence));
}

// The encoded TSTInfo. Empty unless the token is signed data that holds one.
Bytes statement_in(CMS_ContentInfo* token) {
  if (token == nullptr || OBJ_obj2nid(CMS_get0_type(token)) != NID_pkcs7_signed ||
      OBJ_obj2nid(CMS_get0_eContentType(token)) != NID_id_smime_ct_TSTInfo) {
    return {};
  }
  const ASN1_OCTET_STRING* content = *CMS_get0_content(token);
  return content != nullptr ? bytes_of(content_of(content)) : Bytes();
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

TsaRoots TsaRoots::parse(std::string_view saved) {
  TsaRoots roots;
  if (auto der = from_der(bytes_of(saved), d2i_X509, X509_free)) {
    roots.certificates_.emplace_back(std::move(der));
    return roots;
  }
  const std::string pem = tidy_pem(saved);
  const auto input = owned(BIO_new_mem_buf(pem.c_str(), static_cast<int>(pem.size())), BIO_free_all);
  const auto no_password = [](char*, int, int, void*) { return -1; };
  while (X509* certificate = PEM_read_bio_X509_AUX(input.get(), nullptr, no_password, nullptr))
    roots.certificates_.emplace_back(certificate, X509_free);
  const bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (!reached_end) throw Error("certificate {} is damaged", roots.certificates_.size() + 1);
  if (roots.certificates_.empty()) throw Error("holds no certificate, in PEM or DER");
  return roots;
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
  // OpenSSL's TS_RESP knows only PKCS #7, in which a signer cannot be named by key id, nor use RSA-PSS.
  const auto response = from_der(reply, d2i_ASN1_SEQUENCE_ANY, free_sequence);
  const auto status = from_der(sequence_at(response.get(), 0), d2i_TS_STATUS_INFO, TS_STATUS_INFO_free);
  if (!status) throw Error("the answer is not a time-stamp response");

  const long code = ASN1_INTEGER_get(TS_STATUS_INFO_get0_status(status.get()));
  if (code != TS_STATUS_GRANTED && code != TS_STATUS_GRANTED_WITH_MODS) {
    const auto* texts = TS_STATUS_INFO_get0_text(status.get());
    const auto why = sk_ASN1_UTF8STRING_num(texts) > 0 ? content_of(sk_ASN1_UTF8STRING_value(texts, 0))
                                                       : std::string_view("no reason given");
    throw Error("refused with status {}: {}", code, printable(why.substr(0, 200)));
  }
  std::optional<TimeStamp> stamp = from_token(sequence_at(response.get(), 1));
  if (!stamp) throw Error("the stamp is malformed, or not of a SHA-256 hash");
  if (stamp->imprint_ != imprint) throw Error("the stamp is of something else than the checkpoint");
  if (stamp->nonce_ != nonce) throw Error("the stamp answers another request");
  return std::move(*stamp);
}

std::optional<TimeStamp> TimeStamp::from_token(Bytes token) {
  if (token.size() > kMaxSize) return std::nullopt;
  auto parsed = from_der(token, d2i_CMS_ContentInfo, CMS_ContentInfo_free);
  const auto info = from_der(statement_in(parsed.get()), d2i_TS_TST_INFO, TS_TST_INFO_free);
  if (!info) return std::nullopt;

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
  return line.name == kStampName && (line.key_id == kPkcs7StampId || line.key_id == kCmsStampId);
}

SignatureLine TimeStamp::line() const {
  const bool is_pkcs7 = from_der(token_, d2i_PKCS7, PKCS7_free) != nullptr;
  return {std::string(kStampName), is_pkcs7 ? kPkcs7StampId : kCmsStampId, token_};
}

Digest TimeStamp::signer() const {
  X509* certificate = nullptr;
  CMS_set1_signers_certs(parsed_.get(), nullptr, 0);
  if (CMS_SignerInfo* first = sk_CMS_SignerInfo_value(CMS_get0_SignerInfos(parsed_.get()), 0))
    CMS_SignerInfo_get0_algs(first, nullptr, &certificate, nullptr, nullptr);
  ERR_clear_error();
  return certificate != nullptr ? sign::Sha256().update(to_der(certificate, i2d_X509)).finish() : Digest{};
}

std::optional<std::string> TimeStamp::fault_under(const TsaRoots& roots) const {
  const auto* signers = CMS_get0_SignerInfos(parsed_.get());
  if (sk_CMS_SignerInfo_num(signers) != 1) return "it does not have exactly one signer";
  // The type beside the content is not signed, so anything else that the authority signs could be relabelled.
  constexpr int kOnlyValue = -3;
  const auto* signed_type = static_cast<const ASN1_OBJECT*>(CMS_signed_get0_data_by_OBJ(
      sk_CMS_SignerInfo_value(signers, 0), OBJ_nid2obj(NID_pkcs9_contentType), kOnlyValue, V_ASN1_OBJECT));
  ERR_clear_error();
  if (OBJ_obj2nid(signed_type) != NID_id_smime_ct_TSTInfo) return "it was not signed as a time stamp";

  const auto store = owned(X509_STORE_new(), X509_STORE_free);
  if (!store) throw std::bad_alloc();
  for (const auto& certificate : roots.certificates()) X509_STORE_add_cert(store.get(), certificate.get());
  X509_STORE_set_flags(store.get(), X509_V_FLAG_PARTIAL_CHAIN);
  X509_VERIFY_PARAM_set_time(X509_STORE_get0_param(store.get()), made_at_ / kSecond);
  X509_STORE_set_purpose(store.get(), X509_PURPOSE_TIMESTAMP_SIGN);
  X509_STORE_set_trust(store.get(), X509_TRUST_TSA);
  // CMS_CADES demands the signed hash of the signer's certificate, as RFC 3161 does.
  if (CMS_verify(parsed_.get(), nullptr, store.get(), nullptr, nullptr, CMS_BINARY | CMS_CADES) == 1)
    return std::nullopt;
  return last_openssl_error();
}

}  // namespace ratchetlog
