#include "daemon/s3/xml.hpp"

#include <expat.h>

#include <algorithm>
#include <limits>
#include <map>
#include <memory>

#include "daemon/config/listener_url.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::s3 {
namespace {

constexpr std::size_t kMaxElements = 100'000;

// The root's children, and theirs. Nothing that is needed lies deeper.
struct XmlChild {
  std::string name;
  std::string text;
  std::map<std::string, std::string, std::less<>> fields;
};

struct XmlDocument {
  std::string root;
  std::vector<XmlChild> children;

  std::string text_of(std::string_view name) const {
    const auto found = std::ranges::find(children, name, &XmlChild::name);
    return found == children.end() ? "" : found->text;
  }
};

class XmlReader {
 public:
  std::optional<XmlDocument> read(std::string_view xml) {
    XML_Parser parser = parser_.get();
    if (parser == nullptr) throw std::bad_alloc();
    XML_SetUserData(parser, this);
    XML_SetElementHandler(
        parser,
        [](void* self, const char* name, const char**) { run(self, [&](XmlReader& r) { r.open(name); }); },
        [](void* self, const char*) { --static_cast<XmlReader*>(self)->depth_; });
    XML_SetCharacterDataHandler(parser, [](void* self, const char* text, int size) {
      run(self, [&](XmlReader& r) { r.add_text({text, static_cast<std::size_t>(size)}); });
    });
    // Without a document type there are no entities to expand.
    XML_SetStartDoctypeDeclHandler(parser, [](void* self, const char*, const char*, const char*, int) {
      static_cast<XmlReader*>(self)->stop();
    });
    const bool is_read = xml.size() <= std::numeric_limits<int>::max() &&
                         XML_Parse(parser, xml.data(), static_cast<int>(xml.size()), 1) == XML_STATUS_OK;
    return is_read ? std::optional(std::move(document_)) : std::nullopt;
  }

 private:
  // Nothing may be thrown through expat, and it may call a handler again after it was stopped.
  template <typename Step>
  static void run(void* self, Step step) noexcept {
    XmlReader& reader = *static_cast<XmlReader*>(self);
    try {
      if (!reader.is_stopped_) step(reader);
    } catch (const std::exception&) {
      reader.stop();
    }
  }

  void stop() {
    is_stopped_ = true;
    XML_StopParser(parser_.get(), XML_FALSE);
  }

  void open(const char* name) {
    if (++elements_ > kMaxElements) return stop();
    ++depth_;
    if (depth_ == 1) document_.root = name;
    if (depth_ == 2) document_.children.push_back({name});
    if (depth_ == 3) field_ = name;
  }

  void add_text(std::string_view text) {
    if (depth_ == 2) document_.children.back().text += text;
    if (depth_ == 3) document_.children.back().fields[field_] += text;
  }

  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate("UTF-8"),
                                                                             XML_ParserFree};
  XmlDocument document_;
  std::string field_;
  std::size_t elements_ = 0;
  int depth_ = 0;
  bool is_stopped_ = false;
};

}  // namespace

VersionPage parse_version_page(std::string_view xml) {
  std::optional<XmlDocument> document = XmlReader().read(xml);
  // Amazon's name for it, and that of some other servers.
  if (!document || (document->root != "ListVersionsResult" && document->root != "ListObjectVersionsResult"))
    throw Error("the answer is not a listing of versions");
  const auto as_key = [is_encoded = document->text_of("EncodingType") == "url"](std::string text) {
    if (!is_encoded) return text;
    std::ranges::replace(text, '+', ' ');
    return percent_decode(text);
  };

  VersionPage page;
  for (XmlChild& child : document->children) {
    const bool is_marker = child.name == "DeleteMarker";
    if (child.name != "Version" && !is_marker) continue;
    auto& fields = child.fields;
    const std::optional<std::int64_t> size = is_marker ? 0 : parse_count(fields["Size"]);
    if (!size || fields["Key"].empty()) throw Error("the listing has a version without a name or a size");
    page.versions.push_back({as_key(fields["Key"]),
                             fields["VersionId"].empty() ? "null" : fields["VersionId"], fields["ETag"],
                             fields["LastModified"], static_cast<std::uint64_t>(*size), is_marker});
  }
  if (document->text_of("IsTruncated") != "true") return page;
  page.next = {as_key(document->text_of("NextKeyMarker")), document->text_of("NextVersionIdMarker")};
  if (page.next->key.empty()) throw Error("the listing is cut short, and does not say where it goes on");
  return page;
}

std::string parse_error(std::string_view xml) {
  const std::optional<XmlDocument> document = XmlReader().read(xml);
  if (!document || document->root != "Error") return "";
  const std::string message = document->text_of("Message");
  return document->text_of("Code") + (message.empty() ? "" : ": ") + message;
}

}  // namespace ratchetlog::s3
