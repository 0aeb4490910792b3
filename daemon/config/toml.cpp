#include "daemon/config/toml.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "schema/file_io.hpp"
#include "schema/text/saved_text.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxConfigFile = 1 << 20;

// Turns toml++'s nodes into assignments that know where they were written.
struct NodeReader {
  std::filesystem::path file;  // Empty for the command line.

  Assignment read(const toml::node& node, const std::string& key) const {
    Assignment result{
        .origin = file.empty() ? "--set" : fmt::format("{}:{}", file.string(), node.source().begin.line),
        .key = key,
        .base = file.parent_path()};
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
    }
    return result;
  }

  void flatten(const toml::table& table, const std::string& prefix, std::vector<Assignment>& out) const {
    for (const auto& [name, node] : table) {
      const std::string key = prefix + std::string(name.str());
      if (node.is_table() && key != "listener" && key != "listen") {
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
    NodeReader{file}.flatten(toml::parse(*text), "", assignments);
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
    return NodeReader{}.read(toml::parse("value = " + bare.value).at("value"), bare.key);
  } catch (const toml::parse_error& error) {
    bare.reject(fmt::format("{}; a list is written [\"one\", \"two\"]", error.description()));
  }
}

}  // namespace ratchetlog
