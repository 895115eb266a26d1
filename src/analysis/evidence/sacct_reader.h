// Slurm's record of the jobs that ran.
#pragma once
#include "analysis/evidence/excerpt.h"
#include "core/instant.h"
#include "core/text.h"

namespace railfab {

struct AccountedJob {
  std::string id;
  std::string name;
  std::string user;
  Instant start;
  /// Absent while it runs.
  std::optional<Instant> end;
  bool is_completed = false;
  std::vector<std::string> nodes;
  Quote origin;
};

/// Whether it has a heading of sacct's.
bool holds_sacct(std::string_view text);

/// Takes sacct's aligned and parsable forms, and those saved from a spreadsheet. Leaves out steps,
/// and jobs that never started.
std::vector<AccountedJob> read_sacct(const File& file);

}  // namespace railfab
