#include "front/app/study_inputs.h"

#include <fmt/core.h>

#include <set>

#include "core/parallel.h"
#include "front/app/study_point.h"

namespace railfab {
namespace {

/// Of all points together, since each keeps its own in memory and in the database.
constexpr Bytes kLargestStudySettings{256 << 20};

/// A design or a workload, which many points share and one reads.
struct SharedPart {
  std::size_t first_point = 0;
  bool is_design = false;
  std::string text;
  std::optional<Diagnostic> error;
};

void read_part(SharedPart& part, StudyPoint point) {
  try {
    if (part.is_design) {
      point.read_design();
    } else {
      Warnings said_later;
      point.read_work(said_later);
      point.check_flags();
    }
  } catch (const InputError& error) {
    part.error = point.located(error.diagnostic());
  } catch (const InfeasibleError&) {
    // Well formed, so the point runs and records it.
    part.error.reset();
  }
  part.text += point.digests;
}

/// `errors` has one entry for each point, null if it can be read.
void require_usable_choices(const StudyGrid& grid, const std::vector<const Diagnostic*>& errors) {
  std::set<std::pair<std::size_t, std::size_t>> usable;
  for (std::size_t point = 0; point < errors.size(); ++point) {
    const auto choices = grid.choices_of(point);
    for (std::size_t axis = 0; axis < choices.size() && errors[point] == nullptr; ++axis) {
      usable.emplace(axis, choices[axis]);
    }
  }
  for (std::size_t point = 0; point < errors.size(); ++point) {
    const auto choices = grid.choices_of(point);
    bool is_combination = !choices.empty();
    for (std::size_t axis = 0; axis < choices.size(); ++axis) {
      is_combination = is_combination && usable.contains({axis, choices[axis]});
    }
    if (errors[point] != nullptr && !is_combination) {
      throw InputError(*errors[point]);
    }
  }
}

}  // namespace

std::vector<std::string> read_point_inputs(const std::string& study_path, const StudyGrid& grid,
                                           StudyFiles& files, int threads, Progress& progress) {
  const auto point_at = [&](std::size_t point) {
    return StudyPoint(study_path, grid.settings_of(point), files);
  };
  std::vector<SharedPart> parts;
  std::map<std::string, std::size_t> part_of;
  const auto share = [&](const std::string& text, std::size_t point, bool is_design) {
    const auto [entry, is_new] = part_of.emplace(text, parts.size());
    if (is_new) {
      parts.push_back({.first_point = point, .is_design = is_design, .text = text});
    }
    return entry->second;
  };
  std::vector<std::pair<std::size_t, std::size_t>> design_and_work;
  std::vector<std::string> inputs;
  Bytes total;
  for (std::size_t index = 0; index < grid.points(); ++index) {
    progress.check();
    const StudyPoint point = point_at(index);
    const std::size_t design = share(point.design_text(), index, true);
    const std::size_t work = share(point.work_text(), index, false);
    design_and_work.emplace_back(design, work);
    total.count += std::ssize(parts[design].text) + std::ssize(parts[work].text);
    if (total > kLargestStudySettings) {
      throw InputError({"limit",
                        {study_path},
                        "its points' settings come to over " + to_text(kLargestStudySettings),
                        "move long values to the spec, or split the study"});
    }
    inputs.push_back(fmt::format("railfab {}\n--seed={}\n", RAILFAB_VERSION,
                                 point.request.find("--seed")->value));
  }

  parallel_for(parts.size(), threads, [&](std::size_t index) {
    progress.check();
    read_part(parts[index], point_at(parts[index].first_point));
  });

  std::vector<const Diagnostic*> errors(inputs.size());
  for (std::size_t point = 0; point < inputs.size(); ++point) {
    for (const std::size_t part : {design_and_work[point].first, design_and_work[point].second}) {
      inputs[point] += parts[part].text;
      if (errors[point] == nullptr && parts[part].error) {
        errors[point] = &*parts[part].error;
      }
    }
  }
  require_usable_choices(grid, errors);
  return inputs;
}

}  // namespace railfab
