#include "daemon/mirror/arguments.hpp"

#include "schema/base/escape.hpp"

namespace ratchetlog::mirror {

Assignment typed(const char* option, const std::string& value) {
  return {.origin = "mirror", .key = option, .value = value};
}

Assignment typed(const char* option, const std::vector<std::string>& values) {
  Assignment list{.origin = "mirror", .key = option, .shape = Assignment::Shape::kList};
  for (const std::string& value : values) list.parts.push_back(typed(option, value));
  return list;
}

void warn_on_stderr(const std::string& line) {
  std::fprintf(stderr, "ratchetlogctl: %s\n", printable(line).c_str());
}

Mirror::Options Arguments::options() const {
  const Assignment silence = typed("--max-silence", max_silence);
  return {typed("--keys", keys).path(),
          typed("--out", out).path(),
          {typed("--grace", grace).duration(0, 366 * kDay),
           silence.is_unlimited() ? 36525 * kDay : silence.duration(kSecond, 36525 * kDay)},
          typed("--buffer", buffer).size(1 << 20, 1ULL << 40),
          warn_on_stderr,
          KeepingOptions::of(keeping)};
}

sign::Registry Arguments::registry() const {
  sign::Registry schemes;
  for (const std::string& plugin : plugins) schemes.load_plugin(plugin);
  return schemes;
}

}  // namespace ratchetlog::mirror
