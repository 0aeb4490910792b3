// The virtual table `entries`: a row for each checked entry, and a column for each member of its JSON.
#pragma once

#include <sqlite3.h>

#include <deque>
#include <exception>

#include "verifier/sql/scans.hpp"

namespace ratchetlog {

// It must outlive the connection.
struct EntriesTable {
  ScanContext context;
  std::deque<ScanPlan> plans;
  std::exception_ptr failure;  // The first that a scan met. It cannot be thrown through SQLite.

  void add_to(sqlite3* database);
};

}  // namespace ratchetlog
