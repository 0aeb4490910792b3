#include "daemon/net/http/client.hpp"

#ifdef RATCHETLOG_HAS_CURL
#include <curl/curl.h>
#include <dlfcn.h>
#endif

#include <algorithm>
#include <array>

#include "schema/base/duration.hpp"
#include "schema/base/error.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/lower_case.hpp"
#include "version.hpp"

namespace ratchetlog {

std::string HttpAnswer::summary() const {
  const std::string start = printable(body.substr(0, std::min<std::size_t>(body.find_first_of("\r\n"), 120)));
  return fmt::format("HTTP {}{}{}", status, start.empty() ? "" : " ", start);
}

#ifdef RATCHETLOG_HAS_CURL

class Libcurl {
  void* library_ = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);

  template <typename Function>
  Function* find(const char* name) {
    void* address = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (address == nullptr) throw Error("sending by HTTP needs libcurl: {}", dlerror());
    return reinterpret_cast<Function*>(address);
  }

 public:
  static const Libcurl& get() {
    static const Libcurl loaded;
    return loaded;
  }

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define RATCHETLOG_CURL(name) decltype(curl_##name)* name = find<decltype(curl_##name)>("curl_" #name)
  RATCHETLOG_CURL(global_init);
  RATCHETLOG_CURL(easy_init);
  RATCHETLOG_CURL(easy_reset);
  RATCHETLOG_CURL(easy_setopt);
  RATCHETLOG_CURL(easy_getinfo);
  RATCHETLOG_CURL(easy_strerror);
  RATCHETLOG_CURL(easy_cleanup);
  RATCHETLOG_CURL(slist_append);
  RATCHETLOG_CURL(slist_free_all);
  RATCHETLOG_CURL(multi_init);
  RATCHETLOG_CURL(multi_add_handle);
  RATCHETLOG_CURL(multi_perform);
  RATCHETLOG_CURL(multi_poll);
  RATCHETLOG_CURL(multi_info_read);
  RATCHETLOG_CURL(multi_remove_handle);
  RATCHETLOG_CURL(multi_cleanup);
#undef RATCHETLOG_CURL

 private:
  Libcurl() {
    if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) throw Error("libcurl cannot start");
  }
};

namespace {

// How soon a cancelled request ends.
constexpr int kCancelWithinMillis = 50;

constexpr std::size_t kMaxAnswerHeaders = 64 << 10;

// Gathers an answer. Nothing may be thrown through libcurl, so a failure is kept for later.
struct Download {
  const HttpRequest& request;
  CURL* easy;
  HttpAnswer answer;
  std::size_t header_bytes = 0;
  std::size_t body_bytes = 0;
  std::exception_ptr failure;

  void take_header(std::string_view line) {
    // Some versions of libcurl keep any amount of them.
    if ((header_bytes += line.size()) > kMaxAnswerHeaders)
      throw Error("the answer's headers are longer than {} bytes", kMaxAnswerHeaders);
    Libcurl::get().easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &answer.status);
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) return;
    const std::string name = in_lower_case(line.substr(0, colon));
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t", colon + 1)));
    answer.headers[name] = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  }

  void take_body(std::string_view piece) {
    if ((body_bytes += piece.size()) > request.max_answer)
      throw Error("the answer is longer than {} bytes", request.max_answer);
    if (request.take_body && answer.is_success()) return request.take_body(piece);
    answer.body += piece;
  }

  template <void (Download::*Take)(std::string_view)>
  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* download) noexcept {
    auto& self = *static_cast<Download*>(download);
    try {
      (self.*Take)({data, size});
      return size;
    } catch (...) {
      self.failure = std::current_exception();
      return 0;
    }
  }
};

using HeaderList = std::unique_ptr<curl_slist, decltype(Libcurl::slist_free_all)>;

HeaderList list_headers(const std::vector<std::string>& lines) {
  HeaderList list(nullptr, Libcurl::get().slist_free_all);
  for (const std::string& line : lines) {
    if (line.find_first_of("\r\n") != std::string::npos) throw Error("a header or token holds a line break");
    curl_slist* const head = Libcurl::get().slist_append(list.get(), line.c_str());
    if (head == nullptr) throw std::bad_alloc();
    if (!list) list.reset(head);
  }
  return list;
}

}  // namespace

// The multi interface, as the easy one can be cancelled only once a second. It also keeps the connection.
struct HttpClient::Handles {
  const Libcurl& curl = Libcurl::get();
  const std::unique_ptr<CURLM, decltype(curl.multi_cleanup)> multi{curl.multi_init(), curl.multi_cleanup};
  const std::unique_ptr<CURL, decltype(curl.easy_cleanup)> easy{curl.easy_init(), curl.easy_cleanup};

  template <typename Value>
  void set(CURLoption option, Value value) const {
    if (const CURLcode result = curl.easy_setopt(easy.get(), option, value); result != CURLE_OK)
      throw Error("libcurl: {}", curl.easy_strerror(result));
  }

  void set_tls(const TlsClientSettings& tls, const std::string& pinned_key) const {
    if (!tls.ca.empty()) {
      set(CURLOPT_CAINFO, tls.ca.c_str());
      // Not every TLS library has a folder of roots to switch off.
      curl.easy_setopt(easy.get(), CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    if (!tls.cert.empty()) set(CURLOPT_SSLCERT, tls.cert.c_str());
    if (!tls.key.empty()) set(CURLOPT_SSLKEY, tls.key.c_str());
    if (!pinned_key.empty()) {
      set(CURLOPT_PINNEDPUBLICKEY, pinned_key.c_str());
      set(CURLOPT_SSL_VERIFYPEER, 0L);
      set(CURLOPT_SSL_VERIFYHOST, 0L);
    }
  }

  void set_request(const HttpRequest& request) const {
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    set(CURLOPT_USERAGENT, "ratchetlog/" RATCHETLOG_VERSION);
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout / kMillisecond));
    if (request.method != "GET") {
      set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
    }
    if (const auto& aws = request.aws) {
      set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:{}", aws->region, aws->service).c_str());
      set(CURLOPT_USERNAME, aws->key_id.c_str());
      set(CURLOPT_PASSWORD, aws->secret.c_str());
    }
  }

  CURLcode transfer(const std::atomic<bool>& cancelled) const {
    if (curl.multi_add_handle(multi.get(), easy.get()) != CURLM_OK) return CURLE_OUT_OF_MEMORY;
    int running = 0;
    while (curl.multi_perform(multi.get(), &running) == CURLM_OK && running > 0 && !cancelled) {
      if (curl.multi_poll(multi.get(), nullptr, 0, kCancelWithinMillis, nullptr) != CURLM_OK) break;
    }
    const CURLMsg* end = curl.multi_info_read(multi.get(), &running);
    const CURLcode result = end != nullptr ? end->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl.multi_remove_handle(multi.get(), easy.get());
    return result;
  }
};

void HttpClient::require_library() { Libcurl::get(); }

HttpAnswer HttpClient::send(const HttpRequest& request, const std::atomic<bool>& cancelled) {
  const Handles& handles = *handles_;
  if (!handles.multi || !handles.easy) throw std::bad_alloc();
  std::array<char, CURL_ERROR_SIZE> cause{};
  Download download{.request = request, .easy = handles.easy.get()};
  const HeaderList headers = list_headers(request.headers);
  // The handle outlives this call, and must not point into its frame.
  const std::unique_ptr<CURL, decltype(handles.curl.easy_reset)> reset(download.easy,
                                                                       handles.curl.easy_reset);

  handles.set_tls(tls_, pinned_key_);
  handles.set_request(request);
  handles.set(CURLOPT_HTTPHEADER, headers.get());
  handles.set(CURLOPT_NOSIGNAL, 1L);
  handles.set(CURLOPT_ERRORBUFFER, cause.data());
  handles.set(CURLOPT_HEADERFUNCTION, &Download::receive<&Download::take_header>);
  handles.set(CURLOPT_HEADERDATA, &download);
  handles.set(CURLOPT_WRITEFUNCTION, &Download::receive<&Download::take_body>);
  handles.set(CURLOPT_WRITEDATA, &download);

  const CURLcode result = handles.transfer(cancelled);
  if (download.failure) std::rethrow_exception(download.failure);
  if (result == CURLE_OPERATION_TIMEDOUT)
    throw Error("no answer within {}", format_duration(request.timeout));
  if (result != CURLE_OK)
    throw Error("{}", printable(cause[0] != '\0' ? cause.data() : handles.curl.easy_strerror(result)));
  return std::move(download.answer);
}

#else

struct HttpClient::Handles {
  Handles() { require_library(); }
};

void HttpClient::require_library() { throw Error("sending by HTTP needs a build with -Dpublish=enabled"); }

HttpAnswer HttpClient::send(const HttpRequest& /*request*/, const std::atomic<bool>& /*cancelled*/) {
  return {};
}

#endif

HttpClient::HttpClient(TlsClientSettings tls, std::string pinned_key)
    : tls_(std::move(tls)), pinned_key_(std::move(pinned_key)), handles_(std::make_unique<Handles>()) {}

HttpClient::~HttpClient() = default;

}  // namespace ratchetlog
