#include "daemon/output/publish/http.hpp"

#ifdef RATCHETLOG_HAS_CURL
#include <curl/curl.h>
#include <dlfcn.h>
#endif

#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::publish {

std::string HttpAnswer::summary() const {
  const std::string start = printable(body.substr(0, std::min<std::size_t>(body.find_first_of("\r\n"), 120)));
  return fmt::format("HTTP {}{}{}", status, start.empty() ? "" : " ", start);
}

#ifdef RATCHETLOG_HAS_CURL

namespace {

// How soon a cancelled request ends.
constexpr int kCancelWithinMillis = 50;

class Libcurl {
  void* library_ = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);

  template <typename Function>
  Function* find(const char* name) {
    void* address = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (address == nullptr) throw Error("witnesses and time-stamp authorities need libcurl: {}", dlerror());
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

struct Download {
  // With room for all, so that nothing can throw inside libcurl.
  explicit Download(std::size_t most) : limit(most) { body.reserve(most); }

  std::string body;
  std::size_t limit;

  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* download) noexcept {
    auto& self = *static_cast<Download*>(download);
    if (size > self.limit - self.body.size()) return 0;
    self.body.append(data, size);
    return size;
  }
};

// The multi interface, as the easy one can be cancelled only once a second.
CURLcode transfer(const Libcurl& curl, CURL* easy, const std::atomic<bool>& cancelled) {
  const std::unique_ptr<CURLM, decltype(curl.multi_cleanup)> multi(curl.multi_init(), curl.multi_cleanup);
  if (!multi || curl.multi_add_handle(multi.get(), easy) != CURLM_OK) return CURLE_OUT_OF_MEMORY;
  int running = 0;
  while (curl.multi_perform(multi.get(), &running) == CURLM_OK && running > 0 && !cancelled) {
    if (curl.multi_poll(multi.get(), nullptr, 0, kCancelWithinMillis, nullptr) != CURLM_OK) break;
  }
  const CURLMsg* end = curl.multi_info_read(multi.get(), &running);
  const CURLcode result = end != nullptr ? end->data.result : CURLE_ABORTED_BY_CALLBACK;
  curl.multi_remove_handle(multi.get(), easy);
  return result;
}

}  // namespace

void require_http() { Libcurl::get(); }

HttpAnswer post(const HttpRequest& request, const DeliveryLimits& limits) {
  const Libcurl& curl = Libcurl::get();
  std::array<char, CURL_ERROR_SIZE> cause{};
  Download download(request.max_answer);
  Download answer_headers(request.max_answer);
  const std::unique_ptr<curl_slist, decltype(curl.slist_free_all)> headers(
      curl.slist_append(nullptr, fmt::format("Content-Type: {}", request.content_type).c_str()),
      curl.slist_free_all);
  const std::unique_ptr<CURL, decltype(curl.easy_cleanup)> easy(curl.easy_init(), curl.easy_cleanup);
  if (!headers || !easy) throw std::bad_alloc();

  const auto set = [&](CURLoption option, auto value) {
    if (const CURLcode result = curl.easy_setopt(easy.get(), option, value); result != CURLE_OK)
      throw Error("libcurl: {}", curl.easy_strerror(result));
  };
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_USERAGENT, "ratchetlog/" RATCHETLOG_VERSION);
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
  set(CURLOPT_POSTFIELDS, request.body.data());
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(limits.timeout / kMillisecond));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_WRITEFUNCTION, &Download::receive);
  set(CURLOPT_WRITEDATA, &download);
  // Some versions of libcurl keep any amount of them.
  set(CURLOPT_HEADERFUNCTION, &Download::receive);
  set(CURLOPT_HEADERDATA, &answer_headers);
  if (!request.ca.empty()) {
    set(CURLOPT_CAINFO, request.ca.c_str());
    // Not every TLS library has a folder of roots to switch off.
    curl.easy_setopt(easy.get(), CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }

  const CURLcode result = transfer(curl, easy.get(), limits.cancelled);
  if (result == CURLE_WRITE_ERROR) throw Error("the answer is longer than {} bytes", request.max_answer);
  if (result == CURLE_OPERATION_TIMEDOUT) throw Error("no answer within {}", format_duration(limits.timeout));
  if (result != CURLE_OK)
    throw Error("{}", printable(cause[0] != '\0' ? cause.data() : curl.easy_strerror(result)));
  HttpAnswer answer{.body = std::move(download.body)};
  curl.easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &answer.status);
  return answer;
}

#else

void require_http() {
  throw Error("witnesses and time-stamp authorities need a build with -Dpublish=enabled");
}

HttpAnswer post(const HttpRequest& /*request*/, const DeliveryLimits& /*limits*/) {
  require_http();
  return {};
}

#endif

}  // namespace ratchetlog::publish
