#include "system/store/database.h"

#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <span>

#include "core/error.h"
#include "system/os/files.h"
#include "system/os/os_error.h"
#include "system/os/signals.h"

namespace railfab {
namespace {

constexpr int kLockPollMs = 5;

int wait_for_lock(void* patience, int tries) {
  sqlite3_sleep(kLockPollMs);
  const std::chrono::milliseconds waited{tries * kLockPollMs};
  return !interrupt_requested() && waited < *static_cast<std::chrono::milliseconds*>(patience) ? 1
                                                                                               : 0;
}

int bind_value(sqlite3_stmt* statement, int place, const Database::Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    return sqlite3_bind_int64(statement, place, *number);
  }
  const auto text = std::get<std::string_view>(value);
  // A null pointer would bind NULL.
  return sqlite3_bind_text64(statement, place, text.empty() ? "" : text.data(), text.size(),
                             nullptr, SQLITE_UTF8);
}

// Opening another program's database could replay its journal, so the header is read first.
bool is_other_database(const std::filesystem::path& file, std::int32_t application_id) {
  constexpr std::size_t kApplicationIdAt = 68;
  std::array<char, kApplicationIdAt + 4> header{};
  std::ifstream(file, std::ios::binary).read(header.data(), header.size());
  std::uint32_t id = 0;
  for (const char byte : std::span(header).subspan(kApplicationIdAt)) {
    id = id << 8 | static_cast<unsigned char>(byte);
  }
  return std::string_view(header.data(), header.size()).starts_with("SQLite format 3") &&
         id != static_cast<std::uint32_t>(application_id);
}

}  // namespace

std::int64_t SqlRow::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view SqlRow::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Database::Database(std::string file, const Schema& schema, Access access,
                   std::chrono::milliseconds patience)
    : path(std::move(file)),
      schema_(schema),
      patience_(patience),
      connection_(nullptr, sqlite3_close) {
  open(access);
  // EXTRA also syncs the folder, so that a power cut cannot undo a commit.
  run("PRAGMA synchronous = EXTRA");
  run(access == Access::read ? "BEGIN" : "BEGIN IMMEDIATE");
  const auto application = number("PRAGMA application_id");
  const auto version = number("PRAGMA user_version");
  is_new_ = application == 0 && version == 0 && number("SELECT count(*) FROM sqlite_schema") == 0;
  if (is_new_) {
    if (access != Access::read) {
      const auto sql = fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                   schema.application_id, schema.version, schema.tables);
      check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
    }
  } else if (application != schema.application_id || version < schema.version) {
    refuse_foreign();
  } else if (version > schema.version) {
    throw InputError(
        {"newer_format",
         {path},
         fmt::format("this {} has format version {}, and this railfab reads version {}",
                     schema.title, version, schema.version),
         "use the newer railfab that wrote it; the file is unchanged"});
  }
}

void Database::open(Access access) {
  namespace fs = std::filesystem;
  std::error_code error;
  // With a folder in front, SQLite gives no meaning to names such as :memory:.
  const fs::path file = fs::path(".") / path;
  const fs::file_status status = fs::status(file, error);
  is_missing_ = !fs::exists(status) && access != Access::create;
  if (is_missing_ && (error.value() != ENOENT || !fs::is_directory(file.parent_path(), error))) {
    throw_os_error("open it", path, error ? error.value() : ENOENT);
  }
  // Where it cannot create the file, SQLite says that there is none.
  if (!fs::exists(status) && access == Access::create) {
    require_writable(path);
  }
  if (fs::is_directory(status)) {
    throw_os_error("open it", path, EISDIR);
  }
  // SQLite takes a file of one byte for an empty one.
  if (fs::exists(status) && (!fs::is_regular_file(status) || fs::file_size(file, error) == 1 ||
                             is_other_database(file, schema_.application_id))) {
    refuse_foreign();
  }
  sqlite3* opened = nullptr;
  // A reader may have to write too, to undo what a killed writer left.
  const int flags = SQLITE_OPEN_READWRITE | (access == Access::create ? SQLITE_OPEN_CREATE : 0);
  const int result =
      sqlite3_open_v2(is_missing_ ? ":memory:" : file.c_str(), &opened, flags, nullptr);
  connection_.reset(opened);
  check(result);
  sqlite3_busy_handler(opened, wait_for_lock, &patience_);
}

void Database::run(const std::string& sql, std::initializer_list<Value> values,
                   const std::function<void(const SqlRow&)>& visit) {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  int place = 0;
  for (const Value& value : values) {
    check(bind_value(prepared, ++place, value));
  }
  for (int status = sqlite3_step(prepared); status != SQLITE_DONE;
       status = sqlite3_step(prepared)) {
    check(status);
    if (visit) {
      visit(SqlRow(prepared));
    }
  }
}

std::int64_t Database::number(const std::string& sql) {
  std::int64_t found = 0;
  run(sql, {}, [&](const SqlRow& row) { found = row.integer(0); });
  return found;
}

void Database::check(int status) const {
  switch (status) {
    case SQLITE_OK:
    case SQLITE_ROW:
      return;
    case SQLITE_NOTADB:
      refuse_foreign();
    // The statements are fixed, so an error in one means that the tables were changed.
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_CORRUPT:
      refuse_damaged();
    case SQLITE_BUSY:
      if (interrupt_requested()) {
        throw Interrupted();
      }
      throw DatabaseLocked(
          {"locked",
           {path},
           fmt::format("another command has held it for {} s", patience_ / std::chrono::seconds{1}),
           "wait for that command, then try again; nothing was changed"});
    case SQLITE_TOOBIG:
      throw InputError({"too_large",
                        {path},
                        fmt::format("a value is over the 1 GB that a {} takes", schema_.title),
                        "split it into smaller ones"});
    case SQLITE_FULL:
      throw_os_error("save the change", path, ENOSPC);
    case SQLITE_READONLY:
      throw_os_error("save the change", path, ::access(path.c_str(), W_OK) != 0 ? errno : EACCES);
    case SQLITE_CANTOPEN:
      throw_os_error("open it", path, sqlite3_system_errno(connection_.get()));
    default:
      if (const int number = sqlite3_system_errno(connection_.get());
          number == EFBIG || number == EDQUOT || number == ENOSPC) {
        throw_os_error("save the change", path, number);
      }
      throw EnvironmentError({"environment",
                              {path},
                              fmt::format("cannot use it: {}", sqlite3_errstr(status)),
                              "check the disk, its quota and `ulimit -f`, then try again"});
  }
}

void Database::refuse_foreign() const {
  throw InputError({"foreign_file",
                    {path},
                    fmt::format("this is not railfab's {}", schema_.title),
                    "name another file; this one is unchanged"});
}

void Database::refuse_damaged() const {
  throw InputError({"damaged_file",
                    {path},
                    fmt::format("this {} is damaged", schema_.title),
                    "restore it from a copy, or move it away and start again"});
}

}  // namespace railfab
