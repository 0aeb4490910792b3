#include "verifier/report/page/html.hpp"

#include "schema/base/escape.hpp"

namespace ratchetlog {

Html Html::text(std::string_view bytes) {
  Html html;
  for (const char each : printable(bytes)) {
    switch (each) {
      case '&': html.source_ += "&amp;"; break;
      case '<': html.source_ += "&lt;"; break;
      case '>': html.source_ += "&gt;"; break;
      case '"': html.source_ += "&quot;"; break;
      case '\'': html.source_ += "&#39;"; break;
      default: html.source_ += each;
    }
  }
  return html;
}

}  // namespace ratchetlog
