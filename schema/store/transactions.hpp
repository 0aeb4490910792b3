// The two kinds of transaction. Each is rolled back at the end of its scope, unless it was committed.
#pragma once

#include "schema/store/sqlite.hpp"

namespace ratchetlog {

// All queries in its scope see one state of the store.
class ReadTransaction : public Transaction {
 public:
  explicit ReadTransaction(Database& database) : Transaction(database, "BEGIN") {}
};

// Takes the write lock at once, so no later statement can find the store busy.
class WriteTransaction : public Transaction {
 public:
  explicit WriteTransaction(Database& database) : Transaction(database, "BEGIN IMMEDIATE") {}
};

}  // namespace ratchetlog
