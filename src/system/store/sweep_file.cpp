#include "system/store/sweep_file.h"

#include <fcntl.h>

#include "core/error.h"
#include "system/os/os_error.h"

namespace railfab {
namespace {

// Files of this version exist. A change to what they mean needs a new version, and a way up.
// Without row ids, the order in which points finished leaves no trace in a query or a dump.
constexpr Schema kSweepSchema{.title = "sweep database",
                              .application_id = 0x52465357,  // RFSW
                              .version = 1,
                              .tables = R"(
CREATE TABLE points (
  id TEXT PRIMARY KEY,    -- SHA-256 of inputs
  inputs TEXT NOT NULL,
  status TEXT NOT NULL,   -- done or failed
  outcome TEXT NOT NULL   -- JSON
) WITHOUT ROWID;
CREATE TABLE grid (point INTEGER PRIMARY KEY, id TEXT NOT NULL, labels TEXT NOT NULL);
CREATE VIEW results AS SELECT point, labels, status,
  json_extract(outcome, '$.design.gpus') AS gpus,
  json_extract(outcome, '$.design.switches') AS switches,
  json_extract(outcome, '$.design.cost_usd') AS cost_usd,
  json_extract(outcome, '$.design.power_w') AS power_w,
  json_extract(value, '$.name') AS job,
  json_extract(value, '$.size_bytes') AS size_bytes,
  json_extract(value, '$.time_us') AS time_us,
  json_extract(value, '$.algbw_GBps') AS algbw_GBps,
  json_extract(value, '$.busbw_GBps') AS busbw_GBps,
  json_extract(outcome, '$.error.cause') AS error
FROM grid JOIN points USING (id) LEFT JOIN json_each(coalesce(
  json_extract(outcome, '$.prediction.jobs'), json_extract(outcome, '$.prediction.results')));
)"};

}  // namespace

SweepFile::SweepFile(std::string path) : path_(std::move(path)) {
  lock_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock_.number() < 0) {
    throw_os_error("write it", path_);
  }
  // SQLite locks other bytes. Unlike flock(2) on a folder, this holds between NFS clients.
  struct flock first_byte{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
  if (fcntl(lock_.number(), F_OFD_SETLK, &first_byte) != 0 && errno == EAGAIN) {
    throw EnvironmentError({"locked",
                            {path_},
                            "another sweep is writing to it",
                            "wait for that one, or give this one its own folder with -o"});
  }
}

std::map<std::string, bool> SweepFile::begin(const std::vector<GridPoint>& grid) {
  Database database(path_, kSweepSchema, Access::write);
  database.run("DELETE FROM grid");
  std::int64_t number = 0;
  for (const GridPoint& point : grid) {
    database.run("INSERT INTO grid VALUES (?, ?, ?)", {++number, point.id, point.labels});
  }
  std::map<std::string, bool> stored;
  database.run("SELECT id, status = 'done', json_type(outcome) = 'object' FROM points", {},
               [&](const SqlRow& row) {
                 if (row.integer(2) == 0) {
                   database.refuse_damaged();
                 }
                 stored.emplace(row.bytes(0), row.integer(1) != 0);
               });
  database.commit();
  return stored;
}

bool SweepFile::try_to_save(const std::vector<StoredPoint>& points) {
  try {
    save(points);
    return true;
  } catch (const DatabaseLocked&) {
    return false;
  }
}

void SweepFile::save(const std::vector<StoredPoint>& points) {
  // No point is handed out while this waits.
  constexpr std::chrono::milliseconds kPatience{200};
  Database database(path_, kSweepSchema, Access::write, kPatience);
  if (database.is_new()) {
    throw EnvironmentError({.where = {path_},
                            .cause = "it was removed while the sweep ran",
                            .fix = "run the sweep again"});
  }
  for (const StoredPoint& point : points) {
    database.run(
        "INSERT INTO points VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET status = "
        "excluded.status, outcome = excluded.outcome WHERE status != 'done'",
        {point.id, point.inputs, point.is_done ? "done" : "failed", point.outcome});
  }
  database.commit();
}

Bytes SweepFile::size_of_outcomes() {
  Bytes size;
  Database(path_, kSweepSchema, Access::read)
      .run("SELECT sum(length(outcome)) FROM grid JOIN points USING (id)", {},
           [&](const SqlRow& row) { size.count = row.integer(0); });
  return size;
}

std::vector<std::string> SweepFile::outcomes() {
  Database database(path_, kSweepSchema, Access::read);
  std::vector<std::string> all;
  database.run("SELECT outcome FROM grid LEFT JOIN points USING (id) ORDER BY point", {},
               [&](const SqlRow& row) {
                 if (all.emplace_back(row.bytes(0)).empty()) {
                   database.refuse_damaged();
                 }
               });
  return all;
}

}  // namespace railfab
