#include "front/app/study_point.h"

#include <fmt/core.h>

#include <filesystem>

#include "front/app/inputs.h"
#include "model/spec/env_file.h"
#include "model/spec/workload_reader.h"

namespace railfab {
namespace {

std::string setting_lines(const StudySettings& settings, bool of_flags) {
  std::string text;
  for (const StudySetting& setting : settings) {
    if (setting.is_flag() == of_flags && setting.key != "--seed") {
      text += fmt::format("{}={}\n", setting.key, setting.value.value);
    }
  }
  return text;
}

}  // namespace

StudyPoint::StudyPoint(std::string study_path, StudySettings its_settings, StudyFiles& files)
    : settings(std::move(its_settings)), study_path_(std::move(study_path)), files_(files) {
  for (const StudySetting& setting : settings) {
    // read_work takes that file from the copies.
    if (setting.is_flag() && setting.key != "--env-file") {
      request.flags[setting.key].push_back(setting.value.value);
    }
  }
}

std::string StudyPoint::design_text() const { return setting_lines(settings, false); }
std::string StudyPoint::work_text() const { return setting_lines(settings, true); }

const File* StudyPoint::load_named(std::string_view key, Bytes limit) {
  const auto setting = std::ranges::find(settings, key, &StudySetting::key);
  return setting == settings.end() ? nullptr
                                   : &files_.load(study_path_, setting->value, limit, digests);
}

Loader StudyPoint::loader_for(const File& file) {
  return [this, &file](const Text& name, Bytes limit) {
    return files_.load(name.where.file == study_path_ ? study_path_ : file.path, name, limit,
                       digests);
  };
}

Spec StudyPoint::read_design() {
  const File& file = *load_named(kStudySpecKey, kLargestYamlFile);
  return read_spec(file, spec_overrides(settings), loader_for(file));
}

PointWork StudyPoint::read_work(Warnings& warnings) {
  PointWork work{{run_options(request, warnings), fault_flags(request)},
                 load_named("--flows", kLargestFlowFile)};
  if (const File* file = load_named("--env-file", kLargestEnvFile)) {
    const auto variables = read_env_file(*file, warnings);
    auto& env = work.simulation.options.env;
    env.insert(env.begin(), variables.begin(), variables.end());
  }
  if (const File* file = load_named("--workload", kLargestYamlFile)) {
    work.jobs = read_workload(*file, loader_for(*file));
  } else if (work.flow_file == nullptr) {
    work.simulation.run = collective_runs(request, standard_runs()).front();
  }
  // The prediction would refuse it too, but only once the point runs.
  if (const auto name = work.simulation.run.algorithm; name && canonical(name->value) != "auto") {
    choose(*name, "the algorithm", kAlgorithms);
  }
  return work;
}

void StudyPoint::check_flags() const {
  Request on_disk = request;
  for (const StudySetting& setting : settings) {
    if (setting.key == "--flows" || setting.key == "--workload" || setting.key == "--env-file") {
      on_disk.flags[setting.key] = {std::filesystem::path(study_path_).parent_path() /
                                    setting.value.value};
    }
  }
  Warnings said_later;
  Progress silent;
  workload(on_disk, standard_runs(), said_later, silent);
}

Diagnostic StudyPoint::located(Diagnostic message) const {
  const auto setting = std::ranges::find(settings, message.where.file, &StudySetting::key);
  if (setting != settings.end() && setting->is_flag()) {
    message.where = setting->value.where;
  }
  return message;
}

}  // namespace railfab
