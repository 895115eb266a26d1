#include "front/app/lab.h"

#include <fmt/core.h>
#include <unistd.h>

#include "core/parallel.h"
#include "core/quantity.h"
#include "front/app/inputs.h"
#include "front/report/lab_report.h"
#include "model/fabric/naming.h"
#include "system/lab/device.h"
#include "system/lab/lab.h"
#include "system/lab/recipe.h"
#include "system/lab/requirements.h"

namespace railfab {
namespace {

constexpr auto kSlicings = std::to_array<Named<Slicing>>(
    {{"auto", Slicing::automatic}, {"on", Slicing::on}, {"off", Slicing::off}});
constexpr std::size_t kLongestLabName = 64;

std::chrono::seconds lab_patience(const Request& request) {
  const Text seconds = request.find("--timeout").value_or(Text{"120"});
  return std::chrono::seconds(parse_integer(seconds, "the timeout in seconds", {1, 86'400}));
}

Supervisor start_lab(const std::string& name, const Request& request, const LabModel& model,
                     Warnings& warnings, Progress& progress) {
  require_cores(model.slice.links.size(), usable_cores());
  // First, so that a missing privilege is told at once, and the fork keeps no rendered files.
  Supervisor supervisor = Supervisor::start(name);
  check_neighbor_tables(model.slice.links.size(), "/proc/sys/net", warnings);
  const auto folder = request.find("--configs");
  const std::vector<File> files =
      folder ? read_lab_files(model, folder->value) : render_lab_files(model, warnings, progress);
  Lab(model, supervisor).build(files, request.find("--frr-root").value_or(Text{}).value, progress);
  return supervisor;
}

[[noreturn]] void refuse_without_lab(const std::string& name) {
  throw InputError({.code = "no_lab",
                    .cause = fmt::format("no lab named {} is up", in_quotes(name)),
                    .fix = "start it with 'railfab lab up SPEC', or name another with --name"});
}

/// The running lab's recipe, if that lab is the one that the request describes.
std::optional<LabRecipe> matching_recipe(const Supervisor& running, const Request& request,
                                         const std::optional<LabRecipe>& wanted) {
  auto saved = saved_recipe(running);
  const bool has_other_files = request.find("--configs") || request.find("--frr-root");
  return saved && (!wanted || (!has_other_files && wanted->has_same_model(*saved))) ? saved
                                                                                    : std::nullopt;
}

}  // namespace

std::string lab_name(const Request& request) {
  const Text name = request.find("--name").value_or(Text{std::string(kDefaultLabName)});
  if (name.value.size() > kLongestLabName || name.value != plain_name(name.value)) {
    throw InputError({.where = name.where,
                      .cause = in_quotes(name.value) + " cannot name a lab",
                      .fix = "use up to 64 letters, digits, '-', '_' and '.', as in pod-a"});
  }
  return name.value;
}

LabRecipe lab_recipe(const Request& request) {
  LabRecipe recipe{.spec = load_spec_file(request.arguments.front())};
  read_spec(recipe.spec, request.all("--set"), [&](const Text& name, Bytes limit) {
    File file = loader_beside(recipe.spec)(name, limit);
    recipe.named_files[name.value] = file.content;
    return file;
  });
  for (const char* flag : {"--set", "--drain", "--slice"}) {
    if (request.find(flag)) {
      recipe.flags[flag] = request.flags.at(flag);
    }
  }
  return recipe;
}

LabModel lab_model(const LabRecipe& recipe, Warnings& warnings) {
  const Request flags{.flags = recipe.flags};
  const auto load = [&](const Text& name, Bytes /*limit*/) {
    return File{name.value, recipe.named_files.at(name.value)};
  };
  return {read_spec(recipe.spec, flags.all("--set"), load), flags.all("--drain"),
          choose(flags.find("--slice").value_or(Text{"auto"}), "--slice", kSlicings).value,
          warnings};
}

std::string run_lab_up(const Request& request, Warnings& warnings, Progress& progress) {
  pass_up_to_guest(request, progress);
  const auto started = std::chrono::steady_clock::now();
  LabSummary summary{.name = lab_name(request)};
  const auto patience = lab_patience(request);
  const LabRecipe recipe = lab_recipe(request);
  const LabModel model = lab_model(recipe, warnings);
  Supervisor supervisor = start_lab(summary.name, request, model, warnings, progress);
  summary.waiting = Lab(model, supervisor).converge(patience, progress);
  save_recipe(supervisor, recipe);
  progress.check();
  supervisor.keep();

  summary.pid = supervisor.pid();
  summary.is_slice = !model.slice.is_whole;
  for (const DeviceId device : model.slice.devices()) {
    (model.fabric.is_host(device) ? summary.hosts : summary.switches).push_back(model.name(device));
  }
  summary.links = model.slice.links.size();
  summary.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  std::string output = format_lab_up(summary, request.format);
  if (!summary.waiting.empty()) {
    throw Unsuccessful{std::move(output), static_cast<int>(ExitCode::failed)};
  }
  return output;
}

std::string run_lab_test(const Request& request, Warnings& warnings, Progress& progress) {
  pass_test_to_guest(request, warnings, progress);
  const std::string name = lab_name(request);
  const auto patience = lab_patience(request);
  // A misspelt step is refused before a lab starts.
  requested_lab_steps(request);
  std::optional<LabRecipe> wanted;
  if (!request.arguments.empty()) {
    wanted = lab_recipe(request);
  }
  for (const char* flag : {"--set", "--drain", "--slice", "--configs", "--frr-root"}) {
    if (!wanted && request.find(flag)) {
      throw InputError({"usage",
                        {flag},
                        "it describes a new lab, and no spec was given",
                        "give the spec, or leave the flag out to test the lab that is up"});
    }
  }
  const auto running = Supervisor::find(name);
  if (const auto saved = running ? matching_recipe(*running, request, wanted) : std::nullopt) {
    const LabModel model = lab_model(*saved, warnings);
    return test_lab(Lab(model, *running), request, warnings, progress);
  }
  if (!wanted) {
    refuse_without_lab(name);
  }
  const LabModel model = lab_model(*wanted, warnings);
  // Under a name of its own, so that several tests can run at once.
  const Supervisor supervisor =
      start_lab(request.find("--name") ? name : fmt::format("test-{}", getpid()), request, model,
                warnings, progress);
  const Lab lab(model, supervisor);
  // The checks name whatever this still waits for.
  lab.converge(patience, progress);
  return test_lab(lab, request, warnings, progress);
}

std::string run_lab_exec(const Request& request, Warnings& /*warnings*/, Progress& progress) {
  pass_exec_to_guest(request, progress);
  if (request.arguments.size() < 2) {
    throw InputError({.code = "usage",
                      .cause = "a device and a command are needed",
                      .fix = "write it like: railfab lab exec leaf01 -- vtysh -c 'show ip route'"});
  }
  const auto running = Supervisor::find(lab_name(request));
  const auto names = running ? device_names(*running) : std::vector<std::string>{};
  if (names.empty()) {
    refuse_without_lab(lab_name(request));
  }
  const std::string device = plain_name(request.arguments.front());
  if (std::ranges::count(names, device) == 0) {
    throw InputError(
        {.code = "not_found",
         .cause = "the lab has no device " + in_quotes(request.arguments.front()),
         .fix = fmt::format("did you mean '{}'? A slice has only the devices that 'lab up' listed",
                            nearest(device, names))});
  }
  const bool is_json = request.format == Format::json;
  const Program program{.words = {request.arguments.begin() + 1, request.arguments.end()},
                        .timeout = {},
                        .is_attached = !is_json};
  const ProgramResult result = start_in_device(*running, device, program).wait();
  std::string output = is_json ? lab_exec_document(device, result) : "";
  if (!result.ok()) {
    throw Unsuccessful{std::move(output), result.status};
  }
  return output;
}

std::string run_lab_down(const Request& request, Warnings& /*warnings*/, Progress& /*progress*/) {
  const std::string name = lab_name(request);
  return format_lab_down(name, Supervisor::remove(name), request.format);
}

}  // namespace railfab
