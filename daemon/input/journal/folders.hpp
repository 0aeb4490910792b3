// Finds a journal's files, and watches for changes to them. Everything here throws Error.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "daemon/input/journal/file.hpp"
#include "schema/base/descriptor.hpp"

namespace ratchetlog::input {

class JournalFolders {
 public:
  struct Unreadable {
    std::filesystem::path path;
    int error;
    bool in_namespace;

    std::string describe() const;
  };
  struct Listing {
    std::vector<JournalFile> files;  // With their headers, or their errors.
    std::vector<Unreadable> unreadable;
  };
  struct Changes {
    bool listing = false;  // Files or folders have come, gone or changed their permissions.
    std::set<std::filesystem::path> written;
  };

  // An empty `folder` means this machine's journal, in memory and on disk, with all its namespaces.
  explicit JournalFolders(const std::filesystem::path& folder);

  // Readable when there are changes.
  int descriptor() const { return inotify_.get(); }

  // Since the last call, or the start of the last listing.
  Changes take_changes();

  Listing list();

 private:
  struct Root {
    std::filesystem::path path;
    bool in_memory = false;
    std::string only_machine;  // Empty for the subfolders of every machine.
  };

  void list_folder(const Root& root, const std::string& subfolder, Listing& listing);
  int watch(const std::filesystem::path& folder, std::uint32_t events);
  void read_events();

  std::vector<Root> roots_;
  Descriptor inotify_;
  std::map<int, std::filesystem::path> watched_;
  Changes changes_;
};

}  // namespace ratchetlog::input
