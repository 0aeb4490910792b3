#include "daemon/files/whole_file.hpp"

#include <cstdio>

#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog {
namespace {

// A hidden file beside the real one, for as long as this object lives.
class Draft {
 public:
  Draft(const std::filesystem::path& file, std::string_view mark)
      : path_(file.parent_path() / fmt::format(".{}{}.partial", file.filename().string(), mark)) {
    unlink(name());  // A crash may have left a longer one.
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(name()); }

  void fill(Host& host, std::string_view text, mode_t mode) const {
    host.overwrite(path_, bytes_of(text), mode);
    host.sync(path_);
  }

  const char* name() const { return path_.c_str(); }

 private:
  std::filesystem::path path_;
};

}  // namespace

void replace_whole(Host& host, const std::filesystem::path& file, std::string_view text, mode_t mode) {
  const Draft draft(file, "");
  draft.fill(host, text, mode);
  require_io(std::rename(draft.name(), file.c_str()) == 0, file);
  host.sync(folder_of(file));
}

void create_whole(Host& host, const std::filesystem::path& file, std::string_view text, mode_t mode) {
  {
    const Draft draft(file, fmt::format(".{:.8}", to_hex(host.random_digest())));
    draft.fill(host, text, mode);
    require_io(link(draft.name(), file.c_str()) == 0 || errno == EEXIST, file);
  }
  host.sync(folder_of(file));
}

}  // namespace ratchetlog
