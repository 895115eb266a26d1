#include "front/report/change_report.h"

#include <fmt/format.h>

#include "core/host_list_writer.h"
#include "core/shell.h"
#include "front/report/json.h"

namespace railfab {
namespace {

Json patch_script_json(const ChangeStep& step, const PatchScript& script) {
  const std::string name = script.script_name();
  return {{"script", name.empty() ? Json() : Json(step.folder + '/' + name)},
          {"by_hand", script.by_hand},
          {"drops_traffic", !script.drops.empty()},
          {"reasons", script.drops}};
}

Json change_json(const ChangePlan& plan) {
  Json steps = Json::array();
  for (const ChangeStep& step : plan.steps) {
    Json row{{"step", steps.size() + 1},
             {"action", step.action},
             {"device", step.device},
             {"summary", step.summary}};
    row.update(patch_script_json(step, step.apply));
    row["rollback"] = patch_script_json(step, step.rollback);
    steps.push_back(std::move(row));
  }
  return {{"steps", std::move(steps)}, {"other_files", plan.other_files}};
}

bool read_alike(const ChangeStep& a, const ChangeStep& b) {
  const auto words = [](const ChangeStep& step) {
    return std::tie(step.action, step.summary, step.place, step.apply.drops, step.apply.by_hand,
                    step.rollback.drops, step.rollback.by_hand);
  };
  return words(a) == words(b);
}

/// `root` leads from where the reader is to the output folder.
std::string command_for(std::span<const ChangeStep> steps, const std::string& root) {
  const ChangeStep& step = steps.front();
  if (steps.size() > 1) {
    return fmt::format("On each, run apply.sh in its folder, {}{} to {}.", printable(root),
                       step.folder, steps.back().folder.substr(kPatchFolder.size() + 1));
  }
  const std::string folder = shell_word(printable(root + step.folder));
  if (!step.place.empty()) {
    return fmt::format("On {}: sudo sh {}/apply.sh", step.place, folder);
  }
  return fmt::format("scp -r {} {}: && ssh {} sudo sh {}/apply.sh", folder, step.device,
                     step.device, step.folder.substr(kPatchFolder.size() + 1));
}

std::string alike_steps_text(std::span<const ChangeStep> steps, std::size_t number,
                             const std::string& root) {
  const ChangeStep& step = steps.front();
  std::vector<std::string> devices;
  std::ranges::transform(steps, std::back_inserter(devices), &ChangeStep::device);
  std::string text =
      fmt::format("{}{}. {} {}: {}\n", number,
                  steps.size() > 1 ? fmt::format("-{}", number + steps.size() - 1) : "",
                  step.action, compact_host_list(devices), step.summary);
  const auto add_lines = [&](std::string_view label, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
      text += fmt::format("     {}{}\n", label, line);
    }
  };
  add_lines("DROPS TRAFFIC: ", step.apply.drops);
  add_lines("", step.apply.by_hand);
  if (!step.apply.script_name().empty()) {
    add_lines("", {command_for(steps, root)});
  }
  add_lines("To roll back: ", step.rollback.by_hand);
  if (step.apply.drops.empty()) {
    add_lines("Rolling back drops traffic: ", step.rollback.drops);
  }
  return text;
}

std::string change_text(const ChangePlan& plan, const std::string& root, std::size_t most_entries) {
  const auto dropping = std::ranges::count_if(
      plan.steps, [](const ChangeStep& step) { return !step.apply.drops.empty(); });
  std::string text =
      fmt::format("{}, of which {} {} traffic.\n\n", counted(std::ssize(plan.steps), "step"),
                  dropping == 0 ? "none" : with_commas(dropping), dropping > 1 ? "drop" : "drops");
  std::span<const ChangeStep> rest = plan.steps;
  for (std::size_t entries = 0; !rest.empty() && entries < most_entries; ++entries) {
    const auto end = std::ranges::find_if_not(
        rest, [&](const ChangeStep& step) { return read_alike(step, rest.front()); });
    text += alike_steps_text({rest.begin(), end}, plan.steps.size() - rest.size() + 1, root);
    rest = {end, rest.end()};
  }
  if (!rest.empty()) {
    text += fmt::format("The other {} are in {}{}/plan.txt.\n", with_commas(std::ssize(rest)),
                        printable(root), kPatchFolder);
  }
  return text +
         "\nTo roll back, run each step's rollback.sh, from the last that was applied to the first."
         "\nOnce all is well, install the devices' new files too, so that a reboot keeps the "
         "change.\n";
}

}  // namespace

std::vector<File> change_plan_files(const ChangePlan& plan) {
  if (plan.steps.empty()) {
    return {};
  }
  return {{fmt::format("{}/plan.txt", kPatchFolder), change_text(plan, "", plan.steps.size())},
          {fmt::format("{}/plan.json", kPatchFolder), document(change_json(plan))}};
}

std::string format_change(const std::string& folder, std::span<const File> files,
                          const ChangePlan& plan, Format format) {
  if (format == Format::json) {
    Json result{{"output", folder}, {"files", Json::array()}};
    std::ranges::transform(files, std::back_inserter(result["files"]), &File::path);
    result.update(change_json(plan));
    return document(result);
  }
  // About two screens.
  constexpr std::size_t kMostEntries = 30;
  std::string text =
      fmt::format("Wrote {} to {}. ", counted(std::ssize(files), "file"), printable(folder));
  text += plan.steps.empty()
              ? "No device's files of these targets change, so there are no patches.\n"
              : change_text(plan, folder.ends_with('/') ? folder : folder + '/', kMostEntries);
  if (!plan.other_files.empty()) {
    text += fmt::format("These change too, and no device runs them: {}\n",
                        fmt::join(plan.other_files, ", "));
  }
  return text;
}

}  // namespace railfab
