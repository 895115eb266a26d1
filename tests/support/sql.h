#pragma once
#include <gtest/gtest.h>
#include <sqlite3.h>

#include <string>

namespace railfab {

/// Runs the statements on that file, and returns the first value of the last row that they give.
inline std::string sql_value(const std::string& path, const std::string& statements) {
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  std::string first;
  const auto keep = [](void* text, int /*count*/, char** values, char** /*names*/) {
    *static_cast<std::string*>(text) = values[0];
    return 0;
  };
  EXPECT_EQ(sqlite3_exec(database, statements.c_str(), keep, &first, nullptr), SQLITE_OK)
      << sqlite3_errmsg(database);
  sqlite3_close(database);
  return first;
}

}  // namespace railfab
