// A real log in a scratch folder, written by the daemon's own sealer and read by the real verifier.
#pragma once

#include "daemon/seal/pacer.hpp"
#include "tests/rig/scratch_folder.hpp"
#include "tests/rig/test_host.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog::test {

struct SeenEntry {
  std::int64_t seq;
  std::optional<std::int64_t> period;
  Trust trust;
  std::string kind;  // An event's; empty for a message.
  std::string text;

  bool operator==(const SeenEntry&) const = default;
};

struct Checked {
  Report report;
  std::vector<SeenEntry> entries;

  // "intact", "exposed", or the findings, as "altered 4-5, truncated".
  std::string outcome() const;

  bool has(Fault fault) const;
  std::vector<std::string> messages(std::optional<Trust> trust = std::nullopt) const;
  std::vector<std::string> events(std::string_view kind) const;
};

class TestLog {
 public:
  struct Options {
    std::string scheme{sign::kDefaultSpec};
    Policy policy;
    std::uint64_t seed = 1;
    Layout layout = Layout::kRows;
    Micros created_at = TestHost::kFirstMorning;
  };

  explicit TestLog(const Options& options);
  TestLog() : TestLog(Options()) {}

  // A stopped or crashed log made of these files, which verifies against the key of `original`.
  TestLog(const TestLog& original, const Image& image);

  void start();
  void stop();
  void crash();

  // Seals them as one batch, and does what is then due.
  void send(const std::vector<std::string>& texts, bool urgent = false);
  void send_numbered(int count);

  // Lets time pass with the daemon awake, if it is running.
  void wait(Micros time);

  // Returns the fingerprint of the successor.
  std::string rekey(std::string_view scheme);

  // Requires a log that is not running. Returns the public key file.
  std::filesystem::path rekey_afresh();

  Image image() const { return read_image(folder.path); }

  // As anyone with the file could. Requires a log that is not running.
  void sql(const std::string& statements) const;
  std::int64_t number(const std::string& query) const;

  // Starts from the key that the log was created with, and the log's own clock.
  Request request() const;
  Checked check(const Request& request) const;
  Checked check() const { return check(request()); }

  // Checks a copy to which these SQL statements were applied.
  Checked after(const std::string& statements) const;
  Checked check_after_break_in(Micros time) const;

  LogKeyPtr load_key(const std::filesystem::path& file) const;

  // From a discontinuity finding.
  static Digest hash_to_accept(const Checked& checked);

  ScratchFolder scratch;
  Folder folder{scratch / "log"};
  sign::Registry registry;
  TestHost host;
  Pace pace;
  std::vector<std::string> sent;
  std::optional<FolderLock> lock;
  std::optional<Sealer> sealer;
  std::optional<Pacer> pacer;

 private:
  void let_go();

  PublicKeyFile first_key_;
};

// With every field set, and none of them zero, so that a test can change each.
Record full_record(std::string_view text, Micros received_at, Arena& arena);

}  // namespace ratchetlog::test
