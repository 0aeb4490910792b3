#include "daemon/cli/sign/commands.hpp"

#include <fcntl.h>

#include <cerrno>
#include <ratchetlog/sign/document_key.hpp>
#include <ratchetlog/sign/sha256.hpp>
#include <set>
#include <thread>

#include "schema/base/clock.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/new_file.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog::signing_tool {
namespace {

constexpr unsigned kLeastSecurityBits = 128;
constexpr Micros kLongestWaitForKey = 30 * kSecond;
constexpr std::string_view kStandardStream = "-";

// Base64 in UTF-16 takes under three bytes for each.
constexpr std::size_t kMaxPublicKeyText = 3 * sign::kMaxKeySize;
constexpr std::size_t kMaxSignatureText = 3 * sign::kMaxSignatureSize;

sign::Registry registry_of(const Options& options) {
  sign::Registry registry;
  for (const std::string& plugin : options.plugins) registry.load_plugin(plugin);
  return registry;
}

sign::PassphrasePtr passphrase_in(const std::optional<std::string>& file) {
  return file ? sign::Passphrase::read(*file) : nullptr;
}

// Commands on one key take turns.
sign::DocumentKey open_key(const Options& options) {
  const sign::Registry registry = registry_of(options);
  const sign::PassphrasePtr passphrase = passphrase_in(options.passphrase_file);
  for (const Micros deadline = Clock().since_boot() + kLongestWaitForKey;;) {
    try {
      return sign::DocumentKey::load(options.key, passphrase, registry);
    } catch (const sign::KeyError& error) {
      if (error.cause() == sign::KeyError::Cause::kPassphrase && !passphrase)
        throw Error("{}; pass --passphrase-file", error.what());
      if (error.cause() != sign::KeyError::Cause::kInUse || Clock().since_boot() > deadline) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

Digest hash_of_file(const std::string& name) {
  const Descriptor file(name == kStandardStream ? dup(STDIN_FILENO)
                                                : open(name.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail_on(name);
  sign::Sha256 hash;
  Buffer block(1 << 18);
  while (const ssize_t size = read(file.get(), block.data(), block.size())) {
    require_io(size > 0 || errno == EINTR, name);
    if (size > 0) hash.update(Bytes(block).first(static_cast<std::size_t>(size)));
  }
  return hash.finish();
}

std::string signature_file_of(const std::string& file, const Options& options, std::string_view option) {
  if (options.signature && options.files.size() > 1) throw Error("{} goes with one file only", option);
  return options.signature.value_or(file == kStandardStream ? file : file + ".sig");
}

void require_absent(const std::string& file, std::string_view why) {
  std::error_code absent;
  if (std::filesystem::exists(std::filesystem::symlink_status(file, absent)))
    throw Error("{}: already exists, and {}", file, why);
}

void print_whole(std::string_view text) {
  require_io(std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0,
             "standard output");
}

// "N", "N..M", "..M" or "N..".
sign::PeriodRange read_periods(const std::string& text) {
  const auto bound = [&](const std::string& part, std::uint64_t if_open) {
    if (part.empty() && !text.empty()) return if_open;
    const auto period = parse_count(part);
    if (!period) throw Error("--periods: '{}' is not a period or a range, such as 7, 3..7, ..7 or 3..", text);
    return static_cast<std::uint64_t>(*period);
  };
  const std::size_t dots = text.find("..");
  const sign::PeriodRange range{bound(text.substr(0, dots), 0),
                                bound(dots == text.npos ? text : text.substr(dots + 2), sign::kUnlimited)};
  if (range.first > range.last) throw Error("--periods: '{}' ends before it begins", text);
  return range;
}

std::string describe_period(const sign::SigningKey& key) {
  if (key.exhausted()) return "none: the key is exhausted, and its secret is erased";
  return fmt::format("{}, of 0 to {}", key.period(), key.scheme()->periods() - 1);
}

}  // namespace

void generate(const Options& options) {
  const sign::SchemePtr scheme =
      registry_of(options).parse(options.scheme.value_or(std::string(sign::kDefaultSpec)));
  if (scheme->security_bits() < kLeastSecurityBits && !options.allow_weak) {
    throw Error("{} gives only {}-bit security; choose larger parameters, or pass --allow-weak",
                scheme->spec(), scheme->security_bits());
  }
  const std::string public_file = options.public_key.value_or(options.key + ".pub");
  for (const std::string& file : {options.key, public_file})
    require_absent(file, "generate never overwrites");
  const sign::PassphrasePtr passphrase = passphrase_in(options.passphrase_file);

  NewFile public_key(public_file, 0644);
  sign::DocumentKey key = sign::DocumentKey::generate(scheme);
  public_key.append(key.public_key());
  key.save(options.key, passphrase);
  public_key.publish();
  print_whole(fmt::format("Secret key: {}{}\nPublic key: {}\nScheme:     {}\nPeriod:     {}\n",
                          printable(options.key), passphrase ? ", encrypted" : "", printable(public_file),
                          scheme->spec(), describe_period(key.key())));
}

void sign_files(const Options& options) {
  // All that can be checked is, before the key is locked and any one-time key is spent.
  std::set<std::string> outputs;
  for (const std::string& file : options.files) {
    const std::string output = signature_file_of(file, options, "--out");
    if (!outputs.insert(output).second) throw Error("{}: given twice", file);
    if (output != kStandardStream)
      require_absent(output, "a signature of a past period cannot be made again");
  }
  std::vector<Digest> hashes;
  hashes.reserve(options.files.size());
  for (const std::string& file : options.files) hashes.push_back(hash_of_file(file));

  sign::DocumentKey key = open_key(options);
  for (std::size_t index = 0; index < hashes.size(); ++index) {
    const std::string output = signature_file_of(options.files[index], options, "--out");
    if (output == kStandardStream) {
      print_whole(key.sign(hashes[index]));
      continue;
    }
    NewFile signature(output, 0644);
    signature.append(key.sign(hashes[index]));
    signature.publish();
    if (outputs.contains(std::string(kStandardStream))) continue;  // That signature stands alone.
    print_whole(fmt::format("{}: signed in period {}\n", printable(output), key.key().period()));
  }
}

void update(const Options& options) {
  const auto period = options.to ? parse_count(*options.to) : std::nullopt;
  if (options.to && !period) throw Error("--to: '{}' is not a period's number", *options.to);
  sign::DocumentKey key = open_key(options);
  period ? key.update_to(static_cast<std::uint64_t>(*period)) : key.update();
  print_whole(fmt::format("Period: {}\n", describe_period(key.key())));
}

void print_status(const Options& options) {
  const sign::DocumentKey opened = open_key(options);
  const sign::SigningKey& key = opened.key();
  const bool is_limited = key.signatures_left() != sign::kUnlimited;
  const std::string left = std::to_string(key.signatures_left());
  const bool is_encrypted = options.passphrase_file.has_value();
  if (options.json) {
    // A SPEC has no character that JSON escapes.
    return print_whole(
        fmt::format(R"({{"scheme":"{}","period":{},"periods":{},"signatures_left":{},"encrypted":{}}})"
                    "\n",
                    key.scheme()->spec(), key.period(), key.scheme()->periods(), is_limited ? left : "null",
                    is_encrypted));
  }
  print_whole(fmt::format("Scheme:     {}\nPeriod:     {}\nSignatures: {}\nEncrypted:  {}\n",
                          key.scheme()->spec(), describe_period(key),
                          is_limited ? left + " left in this period" : "any number",
                          is_encrypted ? "yes" : "no"));
}

void print_public_key(const Options& options) { print_whole(open_key(options).public_key()); }

void change_passphrase(const Options& options) {
  const sign::PassphrasePtr passphrase = passphrase_in(options.new_passphrase_file);
  open_key(options).save(options.key, passphrase);
  print_whole(fmt::format("{}: {}\n", printable(options.key),
                          passphrase ? "encrypted with the new passphrase" : "not encrypted"));
}

bool verify_files(const Options& options) {
  const sign::PeriodRange accepted = options.periods ? read_periods(*options.periods) : sign::PeriodRange();
  const sign::Registry registry = registry_of(options);
  const std::string public_key = read_small_file(options.key, kMaxPublicKeyText);
  const auto check = [&](const std::string& origin, const Digest& hash, std::string_view signature) {
    try {
      return sign::verify_document(public_key, hash, signature, accepted, registry);
    } catch (const sign::Error& error) {
      throw Error("{}: {}", origin, error.what());
    }
  };
  check(options.key, {}, "");  // So that a fault of the key is put down to its file.

  bool accepts_all = true;
  for (const std::string& file : options.files) {
    const std::string signature_file = signature_file_of(file, options, "--signature");
    const bool is_piped = signature_file == kStandardStream;
    if (is_piped && file == kStandardStream) throw Error("to verify standard input, pass --signature FILE");
    const std::string signature =
        read_small_file(is_piped ? "/dev/stdin" : signature_file, kMaxSignatureText);
    const sign::DocumentVerdict verdict = check(signature_file, hash_of_file(file), signature);
    accepts_all = accepts_all && verdict.accepted();
    if (verdict.accepted()) {
      print_whole(fmt::format("{}: valid, signed in period {}{}\n", printable(file),
                              verdict.period.value_or(0),
                              options.periods ? "" : " (any period is accepted without --periods)"));
    } else {
      print_whole(fmt::format("{}: REFUSED: {}\n", printable(file), verdict.refusal));
    }
  }
  return accepts_all;
}

}  // namespace ratchetlog::signing_tool
