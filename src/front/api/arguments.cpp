#include "front/api/arguments.h"

#include <fmt/core.h>

#include "core/parallel.h"
#include "core/quantity.h"
#include "system/os/usable_memory.h"

namespace railfab {

std::vector<Text> texts_at(const std::string& field, const std::vector<std::string>& values) {
  std::vector<Text> texts;
  texts.reserve(values.size());
  for (const std::string& value : values) {
    texts.push_back({value, {field}});
  }
  return texts;
}

CollectiveRun run_from_api(const api::Collective& collective) {
  CollectiveRun run{
      &collective_named({collective.name, {"name"}}),
      {parse_size({std::to_string(collective.size_bytes), {"size_bytes"}}, "the size")}};
  if (!collective.hosts.empty()) {
    run.placement.hosts = {collective.hosts, {"hosts"}};
  }
  return run;
}

std::vector<Flow> flows_from_api(const std::vector<api::Flow>& flows, const Fabric& fabric,
                                 Warnings& warnings) {
  File file{"flows"};
  for (const auto& [src, dst, bytes, start_us] : flows) {
    file.content += fmt::format("{},{},{},{:.16e}\n", src, dst, bytes, start_us);
  }
  return read_flows(file, fabric, warnings);
}

FaultFlags faults_from_api(const api::Options& options) {
  return {texts_at("fail", options.fail), texts_at("slow", options.slow)};
}

RunOptions options_from_api(const api::Options& options) {
  const Text threads{std::to_string(options.threads), {"threads"}};
  return {.seed = options.seed,
          .threads = static_cast<int>(parse_integer(threads, "threads", {0, kMostThreads})),
          .memory = usable_memory()};
}

}  // namespace railfab
