#include "daemon/config/toml.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "schema/base/file_io.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxConfigFile = 1 << 20;
constexpr std::size_t kMaxKeyParts = 16;
constexpr std::size_t kMaxNesting = 16;

// Every value gets a copy of its key.
constexpr std::size_t kMaxKeyLength = 256;
constexpr std::size_t kMaxValues = 65536;

// Of the string or comment that `text` begins with.
std::size_t length_of_string_or_comment(std::string_view text) {
  if (text[0] == '#') return std::min(text.find('\n'), text.size());
  const bool is_multi_line = text.starts_with(R"(""")") || text.starts_with("'''");
  const std::string_view quotes = text.substr(0, is_multi_line ? 3 : 1);
  for (std::size_t at = quotes.size(); at < text.size(); ++at) {
    if (text[at] == '\\' && quotes[0] == '"') {
      ++at;
    } else if (!is_multi_line && (text[at] == quotes[0] || text[at] == '\n')) {
      return at + 1;
    } else if (text.substr(at).starts_with(quotes)) {
      // The content may end in quotes of its own.
      return std::min(text.find_first_not_of(quotes[0], at), text.size());
    }
  }
  return text.size();
}

// toml++ recurses once for each part of a key, without a limit, so the text is measured before it is parsed.
toml::table parse_within_limits(std::string_view text) {
  std::size_t parts = 1;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    switch (text[at]) {
      case '#':
      case '"':
      case '\'': at += length_of_string_or_comment(text.substr(at)) - 1; break;
      case '.': ++parts; break;
      case '=':
      case ',':
      case '\n': parts = 1; break;
      case '[':
      case '{': ++depth; break;
      case ']':
      case '}': depth -= std::min<std::size_t>(depth, 1); break;
      default: break;
    }
    if (parts <= kMaxKeyParts && depth <= kMaxNesting) continue;
    const std::string cause = parts > kMaxKeyParts
                                  ? fmt::format("a key has at most {} dotted parts", kMaxKeyParts)
                                  : fmt::format("lists and tables nest at most {} deep", kMaxNesting);
    const auto line = static_cast<toml::source_index>(1 + std::ranges::count(text.substr(0, at), '\n'));
    throw toml::parse_error(cause.c_str(), toml::source_position{line, 1});
  }
  return toml::parse(text);
}

// Turns toml++'s nodes into assignments that know where they were written.
struct NodeReader {
  std::filesystem::path file;  // Empty for the command line.
  std::size_t values = 0;

  std::string origin_of(const toml::node& node) const {
    return file.empty() ? "--set" : fmt::format("{}:{}", file.string(), node.source().begin.line);
  }

  void check_limits(const toml::node& node, const std::string& key) {
    if (key.size() > kMaxKeyLength)
      throw Error("{}: a key has at most {} bytes", origin_of(node), kMaxKeyLength);
    if (++values > kMaxValues) throw Error("{}: a file holds at most {} values", origin_of(node), kMaxValues);
  }

  Assignment read(const toml::node& node, const std::string& key) {
    check_limits(node, key);
    Assignment result{.origin = origin_of(node), .key = key, .base = file.parent_path()};
    if (const auto* list = node.as_array()) {
      result.shape = Assignment::Shape::kList;
      for (const toml::node& item : *list) result.parts.push_back(read(item, key));
    } else if (const auto* table = node.as_table()) {
      result.shape = Assignment::Shape::kTable;
      for (const auto& [name, member] : *table) result.parts.push_back(read(member, std::string(name.str())));
    } else if (const auto* text = node.as_string()) {
      result.value = text->get();
    } else if (const auto* integer = node.as_integer()) {
      const bool octal = integer->flags() == toml::value_flags::format_as_octal;
      result.value = octal ? fmt::format("0o{:o}", integer->get()) : std::to_string(integer->get());
    } else if (const auto* real = node.as_floating_point()) {
      result.value = fmt::format("{}", real->get());
    } else {
      result.shape = Assignment::Shape::kOther;
      if (const auto* flag = node.as_boolean()) result.value = flag->get() ? "true" : "false";
    }
    return result;
  }

  void flatten(const toml::table& table, const std::string& prefix, std::vector<Assignment>& out) {
    for (const auto& [name, node] : table) {
      const std::string key = prefix + std::string(name.str());
      if (node.is_table() && key != "listener" && key != "listen" && !key.ends_with(".to")) {
        check_limits(node, key);
        flatten(*node.as_table(), key + ".", out);
      } else {
        out.push_back(read(node, key));
      }
    }
  }
};

// The commonest slips get advice that the TOML parser cannot give.
std::string_view advice_for(const toml::parse_error& error, std::string_view content) {
  if (error.description().find("utf-8") != std::string_view::npos) return "; save the file as UTF-8";
  if (error.description().find(" at most ") != std::string_view::npos) return "";
  for (std::size_t line = 1; line < error.source().begin.line; ++line) {
    content.remove_prefix(std::min(content.size(), content.find('\n') + 1));
  }
  const std::string_view line = content.substr(0, content.find_first_of("#\n"));
  const bool unquoted = line.find('=') != line.npos && line.find_first_of("\"'") == line.npos;
  return unquoted ? "; text and values with a unit go in straight quotes, as in \"60s\"" : "";
}

}  // namespace

std::vector<Assignment> read_toml_file(const std::filesystem::path& file) {
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  std::string content(kMaxConfigFile + 1, '\0');
  if (stream) content.resize(std::fread(content.data(), 1, content.size(), stream.get()));
  if (!stream || std::ferror(stream.get()) != 0) fail_on(file);
  if (content.size() > kMaxConfigFile) {
    throw Error("{}: a configuration file holds at most {}", file.string(), format_size(kMaxConfigFile));
  }
  return read_toml(content, file);
}

std::vector<Assignment> read_toml(std::string_view content, const std::filesystem::path& file) {
  const std::optional<std::string> text = as_utf8(content);
  if (!text) throw Error("{}: cannot be read as UTF-16; save it as UTF-8", file.string());
  try {
    std::vector<Assignment> assignments;
    NodeReader{file}.flatten(parse_within_limits(*text), "", assignments);
    return assignments;
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: {}{}", file.string(), error.source().begin.line, error.description(),
                advice_for(error, *text));
  }
}

Assignment read_override(std::string_view argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string_view::npos) throw Error("--set: {:?} is not KEY=VALUE", argument);
  Assignment bare{.origin = "--set",
                  .key = std::string(without_end_blanks(argument.substr(0, equals))),
                  .value = std::string(without_end_blanks(argument.substr(equals + 1)))};
  if (bare.value.find_first_of("[{\"'") != 0) return bare;
  try {
    return NodeReader{}.read(parse_within_limits("value = " + bare.value).at("value"), bare.key);
  } catch (const toml::parse_error& error) {
    bare.reject(fmt::format("{}; a list is written [\"one\", \"two\"]", error.description()));
  }
}

}  // namespace ratchetlog
