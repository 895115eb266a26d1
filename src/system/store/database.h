// One SQLite file, held for one transaction. SQLite's lock makes commands take turns, and its
// journal undoes whatever a crash or a full disk left half written.
#pragma once
#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "core/error.h"

struct sqlite3;
struct sqlite3_stmt;

namespace railfab {

/// What a kind of file holds.
struct Schema {
  /// For messages, as in "job state".
  std::string_view title;
  std::int32_t application_id = 0;
  int version = 0;
  const char* tables = nullptr;
};

/// Only `create` makes a missing file. To the others it is empty.
enum class Access { read, write, create };

struct DatabaseLocked : EnvironmentError {
  using EnvironmentError::EnvironmentError;
};

class SqlRow {
 public:
  explicit SqlRow(sqlite3_stmt* statement) : statement_(statement) {}
  std::int64_t integer(int column) const;
  /// Valid until the next row.
  std::string_view bytes(int column) const;

 private:
  sqlite3_stmt* statement_;
};

class Database {
 public:
  using Value = std::variant<std::int64_t, std::string_view>;

  /// Begins the transaction. Refuses a file of another kind or a newer version, without writing.
  /// After `patience` with another program's lock, any call throws DatabaseLocked.
  Database(std::string file, const Schema& schema, Access access,
           std::chrono::milliseconds patience = std::chrono::minutes{1});
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  /// Whether the file holds nothing yet. Unless it is only read, it now has the tables.
  bool is_new() const { return is_new_; }
  bool is_missing() const { return is_missing_; }
  void run(const std::string& sql, std::initializer_list<Value> values = {},
           const std::function<void(const SqlRow&)>& visit = {});
  /// Without this call, the file stays as it was.
  void commit() { run("COMMIT"); }

  [[noreturn]] void refuse_damaged() const;

  const std::string path;

 private:
  void open(Access access);
  std::int64_t number(const std::string& sql);
  void check(int status) const;
  [[noreturn]] void refuse_foreign() const;

  Schema schema_;
  std::chrono::milliseconds patience_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  bool is_new_ = false;
  bool is_missing_ = false;
};

}  // namespace railfab
