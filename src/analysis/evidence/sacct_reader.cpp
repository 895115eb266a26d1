#include "analysis/evidence/sacct_reader.h"

#include <fmt/format.h>

#include "analysis/evidence/log_line.h"
#include "core/csv_reader.h"
#include "core/host_list.h"
#include "core/plain_text.h"
#include "core/spelling.h"

namespace railfab {
namespace {

constexpr auto kSacctFix =
    "run: sacct -a -X -P -S START -o JobID,JobName,User,Start,End,State,NodeList";
constexpr std::size_t kMostNodesOfJob = 1 << 20;
// A short list may name many, and each takes memory.
constexpr std::int64_t kMostNodesOfAllJobs = 1 << 24;

struct SacctRow {
  const Text& id;
  const Text& name;
  const Text& user;
  const Text& start;
  const Text& end;
  const Text& elapsed;
  const Text& state;
  const Text& nodes;
};

// Not `split`, which would move the columns of the aligned form.
std::vector<std::string> sacct_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

bool is_sacct_rule(std::string_view line) {
  return trim(line).starts_with("--") && line.find_first_not_of("- ") == kNotFound;
}

std::string quoted_cell(std::string_view text) {
  return '"' + replace_all(std::string(trim(text)), "\"", "\"\"") + "\"|";
}

/// The aligned form, line for line. Its dashes mark the columns.
std::string aligned_as_csv(const std::vector<std::string>& lines, const std::string& rule) {
  const std::vector<std::string_view> columns = words_of(rule);
  std::string table;
  for (const std::string& line : lines) {
    const bool is_row = &line + 1 >= &rule && !is_sacct_rule(line) && !is_code_fence(line);
    for (const std::string_view column : columns) {
      const auto start = static_cast<std::size_t>(column.data() - rule.data());
      if (!is_row || start >= line.size()) {
        break;
      }
      table += quoted_cell(line.substr(start, column.size()));
    }
    table += '\n';
  }
  return table;
}

/// The parsable form, which quotes nothing: any bars too many are in the job's name.
std::string parsable_as_csv(const std::vector<std::string>& lines, const std::string& heading) {
  const std::vector<std::string> titles = split(to_lower(heading), '|');
  const auto name = static_cast<std::size_t>(std::ranges::find(titles, "jobname") - titles.begin());
  std::string table;
  for (const std::string& line : lines) {
    std::vector<std::string> cells = split(line, '|');
    if (cells.size() > titles.size() && name < titles.size()) {
      const auto first = cells.begin() + static_cast<std::ptrdiff_t>(name);
      const auto end = first + (std::ssize(cells) - std::ssize(titles) + 1);
      *first = fmt::format("{}", fmt::join(first, end, "|"));
      cells.erase(first + 1, end);
    }
    for (const std::string& cell : cells) {
      table += cells.size() > 1 ? quoted_cell(cell) : "";
    }
    table += '\n';
  }
  return table;
}

std::string sacct_as_csv(const std::string& text) {
  const std::vector<std::string> lines = sacct_lines(text);
  const auto heading = std::ranges::find_if(lines, [](const std::string& line) {
    const auto titles = split(to_lower(line), '|');
    return std::ranges::count(titles, "nodelist") > 0 && titles.size() > 1;
  });
  if (heading != lines.end()) {
    return parsable_as_csv(lines, *heading);
  }
  const auto rule = std::ranges::find_if(lines, is_sacct_rule);
  return rule == lines.end() || rule == lines.begin() ? text : aligned_as_csv(lines, *rule);
}

std::optional<Instant> sacct_time(const Text& cell) {
  if (cell.value.empty() || cell.value == "Unknown" || cell.value == "None") {
    return std::nullopt;
  }
  if (const auto instant = instant_in(cell.value)) {
    return instant;
  }
  throw InputError(
      {.where = cell.where,
       .cause = in_quotes(cell.value) + " is no date and time",
       .fix =
           "run sacct again with SLURM_TIME_FORMAT unset, and keep its output from a spreadsheet"});
}

/// `[DD-[HH:]]MM:SS`
Seconds sacct_elapsed(const Text& cell) {
  constexpr auto kUnitSeconds = std::to_array({1, 60, 3600, 86'400});
  const auto parts = split(replace_all(cell.value, "-", ":"), ':');
  double seconds = 0;
  for (std::size_t place = 0; place < parts.size(); ++place) {
    const auto number = number_in(parts[parts.size() - 1 - place]);
    if (!number || place == kUnitSeconds.size()) {
      throw InputError({.where = cell.where,
                        .cause = in_quotes(cell.value) + " is no elapsed time",
                        .fix = kSacctFix});
    }
    seconds += *number * kUnitSeconds[place];
  }
  return Seconds{seconds};
}

std::optional<Instant> end_of_job(const SacctRow& row, Instant start) {
  if (!row.end.value.empty() || row.state.value == "RUNNING") {
    return sacct_time(row.end);
  }
  if (row.elapsed.value.empty()) {
    throw InputError({"missing_column", row.end.where, "this job has no End", kSacctFix});
  }
  return start + sacct_elapsed(row.elapsed);
}

std::optional<AccountedJob> accounted_job(const SacctRow& row) {
  const Text& nodes = row.nodes;
  if (row.id.value.find('.') != kNotFound || nodes.value.starts_with("None")) {
    return std::nullopt;
  }
  // The rest of a row without nodes is a prompt, or a remark below the table.
  const auto start = nodes.value.empty() ? std::nullopt : sacct_time(row.start);
  if (!start) {
    return std::nullopt;
  }
  if (nodes.value.ends_with('+')) {
    throw InputError({.where = nodes.where,
                      .cause = "sacct has cut the node list short: " + in_quotes(nodes.value),
                      .fix = kSacctFix});
  }
  AccountedJob job{.id = row.id.value,
                   .name = row.name.value,
                   .user = row.user.value,
                   .start = *start,
                   .end = end_of_job(row, *start),
                   .is_completed = row.state.value == "COMPLETED",
                   .nodes = expand_host_list(nodes, kMostNodesOfJob)};
  job.origin = {
      nodes.where.file, nodes.where.line,
      shortened(fmt::format("{} {} {} {}", job.id, job.name, row.start.value, nodes.value))};
  return job;
}

// The step 101.0 follows its job. Without that, it is job 101 as a data frame writes it.
Text id_of_row(Text id, std::string& latest_job) {
  const std::string job = id.value.substr(0, id.value.find('.'));
  if (job != std::exchange(latest_job, job) && id.value == job + ".0") {
    id.value = job;
  }
  return id;
}

void require_few_nodes(std::int64_t nodes, const Position& where) {
  if (nodes > kMostNodesOfAllJobs) {
    throw InputError(
        {"limit", where,
         fmt::format("the jobs so far name over {} nodes in all", with_commas(kMostNodesOfAllJobs)),
         "ask sacct for a shorter period, with -S and -E"});
  }
}

}  // namespace

bool holds_sacct(std::string_view text) {
  constexpr std::size_t kLongestPreamble = 4096;
  return canonical(text.substr(0, kLongestPreamble)).find("jobid") != kNotFound;
}

std::vector<AccountedJob> read_sacct(const File& file) {
  std::vector<AccountedJob> jobs;
  std::int64_t nodes = 0;
  std::string latest_job;
  Warnings other_columns;
  try {
    read_csv({file.path, sacct_as_csv(plain_text(file))},
             {{{"JobID", "JobIDRaw"}},
              {{"JobName"}, false},
              {{"User"}, false},
              {{"Start"}, true, true},
              {{"End"}, false},
              {{"Elapsed", "ElapsedRaw"}, false},
              {{"State"}, false},
              {{"NodeList"}, true, true}},
             other_columns, [&](const std::vector<Text>& row) {
               const Text id = id_of_row(row[0], latest_job);
               if (auto job = accounted_job(
                       {id, row[1], row[2], row[3], row[4], row[5], row[6], row[7]})) {
                 nodes += std::ssize(job->nodes);
                 require_few_nodes(nodes, row[0].where);
                 jobs.push_back(*std::move(job));
               }
             });
  } catch (const InputError& error) {
    Diagnostic problem = error.diagnostic();
    problem.fix = problem.code == "missing_column" ? kSacctFix : problem.fix;
    throw InputError(problem);
  }
  return jobs;
}

}  // namespace railfab
