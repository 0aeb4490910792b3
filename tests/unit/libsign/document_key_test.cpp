// Saved keys: power cuts, failing disks, second users, passphrases, and the C interface.
#include "ratchetlog/sign/document_key.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <set>

#include "ratchetlog/sign/sign.h"
#include "tests/unit/libsign/specimens.hpp"
#include "version.hpp"

namespace ratchetlog::sign {
namespace {

constexpr const char* kOneTimeSpec = "fmtseq(4,2,2,1)";  // Four periods of four signatures.
constexpr Digest kSomeDocument{1, 2, 3};

// The contents of PATH and PATH.next.
using KeyImage = std::array<std::string, 2>;

struct SavedKey {
  test::ScratchFolder folder;
  std::array<std::filesystem::path, 2> paths{folder / "key", folder / "key.next"};

  KeyImage image() const { return {test::file_content(paths[0]), test::file_content(paths[1])}; }

  void put(const KeyImage& image) const {
    for (const std::size_t file : {0U, 1U}) test::set_file_content(paths[file], image[file]);
  }

  // Calls `cut` with all that a power cut could leave after each write: each file as synced, as written, or
  // half of each.
  SecretFile::Disk watched_disk(const std::function<void(const KeyImage&)>& cut) const {
    const auto synced = std::make_shared<KeyImage>(image());
    return {.overwrite =
                [=, this](const std::filesystem::path& file, Bytes content) {
                  SecretFile::system_disk().overwrite(file, content);
                  const KeyImage now = image();
                  const auto fates = [&](std::size_t which) {
                    const std::string& old = (*synced)[which];
                    const std::size_t half = old.size() / 2;
                    return std::set{old, now[which], now[which].substr(0, half) + old.substr(half)};
                  };
                  for (const std::string& first : fates(0)) {
                    for (const std::string& second : fates(1)) cut({first, second});
                  }
                },
            .sync =
                [=, this](const std::filesystem::path& path) {
                  for (const std::size_t file : {0U, 1U}) {
                    if (path.filename() == paths[file].filename()) (*synced)[file] = image()[file];
                  }
                }};
  }
};

PassphrasePtr passphrase_of(std::string_view text) { return std::make_shared<Passphrase>(bytes_of(text)); }

}  // namespace

TEST_CASE("no power cut loses a saved key, brings back an erased one, or repeats a one-time key") {
  const PassphrasePtr passphrase = GENERATE(false, true) ? passphrase_of("a passphrase") : nullptr;
  const SavedKey saved;
  DocumentKey::generate(Registry().parse(kOneTimeSpec)).save(saved.paths[0], passphrase);

  struct Known {
    std::set<std::string> released;
    std::uint64_t period = 0;
  } known;
  std::map<KeyImage, Known> outcomes;
  DocumentKey key =
      DocumentKey::load(saved.paths[0], passphrase, {},
                        saved.watched_disk([&](const KeyImage& left) { outcomes[left] = known; }));
  for (int round = 0; round < 2; ++round) {
    known.released.insert(key.sign(kSomeDocument));
    known.released.insert(key.sign(kSomeDocument));
    key.update();
    known.period = key.key().period();
  }
  CHECK(known.released.size() == 4);
  CHECK(outcomes.size() > 20);

  const SavedKey survivor;
  for (const auto& [left, then] : outcomes) {
    // The power fails again while the key is loaded.
    std::set<KeyImage> again{left};
    survivor.put(left);
    DocumentKey::load(survivor.paths[0], passphrase, {},
                      survivor.watched_disk([&](const KeyImage& later) { again.insert(later); }));
    REQUIRE(survivor.image()[1].find_first_not_of('\0') == std::string::npos);
    for (const KeyImage& last : again) {
      survivor.put(last);
      DocumentKey found =
          DocumentKey::load(survivor.paths[0], passphrase, {}, survivor.watched_disk([](auto&) {}));
      REQUIRE(found.key().period() >= then.period);
      const std::string signature = found.sign(kSomeDocument);
      REQUIRE(then.released.count(signature) == 0);
      REQUIRE(verify_document(key.public_key(), kSomeDocument, signature, {}).accepted());
    }
  }
}

TEST_CASE("a key that cannot be saved signs nothing, and a repeated update moves it only once") {
  const SavedKey saved;
  DocumentKey::generate(Registry().parse(kOneTimeSpec)).save(saved.paths[0], nullptr);
  bool is_full = true;
  SecretFile::Disk disk = SecretFile::system_disk();
  disk.sync = [&](const std::filesystem::path&) {
    if (is_full) throw Error("No space left on device");
  };
  DocumentKey key = DocumentKey::load(saved.paths[0], nullptr, {}, disk);
  for (int attempt = 0; attempt < 5; ++attempt)
    CHECK_THROWS_WITH(key.sign(kSomeDocument), mentions("No space"));
  CHECK(key.key().signatures_left() == 3);
  for (int attempt = 0; attempt < 2; ++attempt) CHECK_THROWS_WITH(key.update(), mentions("No space"));
  is_full = false;
  key.update();
  CHECK(key.key().period() == 1);
}

TEST_CASE("a saved key has one file and one user") {
  const SavedKey saved;
  DocumentKey key = DocumentKey::generate(Registry().parse(kOneTimeSpec));
  key.save(saved.paths[0], nullptr);
  std::filesystem::create_symlink(saved.paths[0], saved.folder / "link");
  CHECK_THROWS_WITH(DocumentKey::load(saved.folder / "link", nullptr), mentions("in use"));
  CHECK_THROWS_WITH(key.save(saved.folder / "copy", nullptr), mentions("second copy"));

  const pid_t child = fork();
  if (child == 0) {
    try {
      key.sign(kSomeDocument);
    } catch (const KeyError&) {
      _exit(0);
    }
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);

  std::filesystem::rename(saved.paths[0], saved.folder / "moved");
  CHECK_THROWS_WITH(key.sign(kSomeDocument), mentions("moved or replaced"));
}

TEST_CASE(
    "encryption binds every byte and its context, and what editors change in a passphrase does not count") {
  using namespace std::string_view_literals;
  Passphrase passphrase(bytes_of("a\nb"));
  const Secret encrypted = passphrase.encrypt(kTestMessage, bytes_of("context"));
  CHECK_FALSE(holds(encrypted.expose(), kTestMessage));
  CHECK_THROWS_WITH(passphrase.decrypt(encrypted.expose(), bytes_of("other")), mentions("wrong passphrase"));
  // From the nonce on: a change before it costs a stretching.
  for (std::size_t at = Passphrase::kOverhead - 40; at < encrypted.size(); ++at) {
    Buffer changed = to_buffer(encrypted.expose());
    changed[at] ^= 1;
    CHECK_THROWS_AS(passphrase.decrypt(changed, bytes_of("context")), KeyError);
  }
  Buffer greedy = to_buffer(encrypted.expose());
  greedy[32] = 1;
  CHECK_THROWS_WITH(passphrase.decrypt(greedy, bytes_of("context")), mentions("impossible"));

  for (const auto saved : {"\xef\xbb\xbf a\r\nb \r\n"sv, "\xfe\xff\0a\0\r\0b\0\n"sv}) {
    Passphrase again(bytes_of(saved));
    CHECK(same_bytes(again.decrypt(encrypted.expose(), bytes_of("context")).expose(), kTestMessage));
    CHECK(same_bytes(again.encrypt(kTestMessage, bytes_of("context")).expose(), encrypted.expose()));
  }
  CHECK_THROWS_WITH(passphrase_of("\xef\xbb\xbf\r\n"), mentions("empty"));
}

TEST_CASE("the C interface gives each failure its status and its cause") {
  const auto fails = [](int status, int expected, const std::string& cause) {
    CHECK(status == expected);
    CHECK_THAT(ratchetlog_sign_error(), mentions(cause));
  };
  CHECK(std::string(ratchetlog_sign_version()) == RATCHETLOG_VERSION);
  const SavedKey saved;
  const char* path = saved.paths[0].c_str();
  ratchetlog_sign_key* key = nullptr;
  ratchetlog_sign_key* second = nullptr;
  const char* signature = nullptr;
  fails(ratchetlog_sign_generate("nonsense", &key), RATCHETLOG_SIGN_FAILED, "unknown scheme");
  fails(ratchetlog_sign_generate(nullptr, nullptr), RATCHETLOG_SIGN_FAILED, "'key' is NULL");
  fails(ratchetlog_sign_sign(key, "", 0, &signature), RATCHETLOG_SIGN_FAILED, "'key' is NULL");
  fails(ratchetlog_sign_load(path, nullptr, 0, &key), RATCHETLOG_SIGN_FILE_ERROR, "No such file");
  fails(ratchetlog_sign_load_plugin(path), RATCHETLOG_SIGN_FAILED, "No such file");

  REQUIRE(ratchetlog_sign_generate("isum(ed25519,2)", &key) == RATCHETLOG_SIGN_OK);
  const std::string public_key = ratchetlog_sign_public_key(key);
  CHECK(ratchetlog_sign_periods(key) == 4);
  CHECK(ratchetlog_sign_signatures_left(key) == UINT64_MAX);
  fails(ratchetlog_sign_save(key, path, "", 0), RATCHETLOG_SIGN_PASSPHRASE, "empty");
  REQUIRE(ratchetlog_sign_save(key, path, "x", 1) == RATCHETLOG_SIGN_OK);
  fails(ratchetlog_sign_load(path, "x", 1, &second), RATCHETLOG_SIGN_IN_USE, "in use");
  REQUIRE(ratchetlog_sign_update_to(key, 3) == RATCHETLOG_SIGN_OK);
  REQUIRE(ratchetlog_sign_sign(key, nullptr, 0, &signature) == RATCHETLOG_SIGN_OK);

  std::uint64_t period = 0;
  const auto verify = [&](const char* text, std::string_view message, std::uint64_t last) {
    return ratchetlog_sign_verify(text, message.data(), message.size(), signature, 0, last, &period);
  };
  fails(verify(public_key.c_str(), "x", 3), RATCHETLOG_SIGN_BAD_SIGNATURE, "not for this content");
  fails(verify("x", "", 3), RATCHETLOG_SIGN_DAMAGED, "not a verifying key");
  CHECK(period == 0);
  fails(verify(public_key.c_str(), "", 2), RATCHETLOG_SIGN_WRONG_PERIOD, "period 3");
  CHECK(period == 3);
  CHECK(verify(public_key.c_str(), "", RATCHETLOG_SIGN_LAST_PERIOD) == RATCHETLOG_SIGN_OK);

  REQUIRE(ratchetlog_sign_update(key) == RATCHETLOG_SIGN_OK);
  CHECK(ratchetlog_sign_period(key) == 4);
  fails(ratchetlog_sign_sign(key, "", 0, &signature), RATCHETLOG_SIGN_SPENT, "exhausted");
  CHECK(signature == nullptr);
  fails(ratchetlog_sign_update(key), RATCHETLOG_SIGN_SPENT, "exhausted");
  ratchetlog_sign_free(key);

  fails(ratchetlog_sign_load(path, nullptr, 0, &key), RATCHETLOG_SIGN_PASSPHRASE, "no passphrase");
  fails(ratchetlog_sign_load(path, "y", 1, &key), RATCHETLOG_SIGN_PASSPHRASE, "wrong passphrase");
  saved.put({saved.image()[0].substr(0, 100), ""});
  fails(ratchetlog_sign_load(path, "x", 1, &key), RATCHETLOG_SIGN_DAMAGED, "cut short");
  saved.put({"ratchetlog signing key 2\n", ""});
  fails(ratchetlog_sign_load(path, "x", 1, &key), RATCHETLOG_SIGN_NEWER_FORMAT, "upgrade");
  CHECK(key == nullptr);
}

}  // namespace ratchetlog::sign
