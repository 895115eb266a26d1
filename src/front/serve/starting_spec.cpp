#include "front/serve/starting_spec.h"

#include <fmt/core.h>

#include <filesystem>

#include "front/app/inputs.h"
#include "front/serve/serve_limits.h"

namespace railfab {
namespace {

std::string normal_name(const Text& name) {
  return std::filesystem::path(name.value).lexically_normal();
}

std::vector<std::string> values_of_set(const Request& request) {
  const auto given = request.flags.find("--set");
  return given == request.flags.end() ? std::vector<std::string>{} : given->second;
}

std::int64_t laid_out_gpus(const Spec& spec) {
  return std::int64_t{spec.servers.max_count.value} * spec.servers.gpus.value;
}

std::int64_t laid_out_host_links(const Spec& spec) {
  const auto links_of = [&](const NetworkSpec& network) {
    std::int64_t nics = std::int64_t{spec.servers.max_count.value} * network.nics.value;
    for (const NodeGroup& group : network.nodes) {
      nics += std::int64_t{group.count} * group.nics;
    }
    return nics * network.links_per_nic();
  };
  std::int64_t links = links_of(spec.backend);
  for (const NetworkSpec& network : spec.side_networks) {
    links += links_of(network);
  }
  return links;
}

void require_servable(const Spec& spec, std::int64_t count, const char* unit, std::int64_t most) {
  if (count > most) {
    throw InputError({"limit", spec.servers.max_count.where,
                      fmt::format("that makes {}, and an edit may have up to {}",
                                  counted(count, unit), with_commas(most)),
                      "use fewer servers, or download the spec and start railfab serve on it"});
  }
}

}  // namespace

std::vector<Text> as_flag_values(const std::vector<std::string>& values, const char* flag) {
  std::vector<Text> located;
  located.reserve(values.size());
  for (const std::string& value : values) {
    located.push_back({value, {flag}});
  }
  return located;
}

StartingSpec::StartingSpec(const Request& request)
    : file(load_spec_file(request.arguments.front())), overrides(values_of_set(request)) {
  const Loader load = loader_beside(file);
  const Spec spec = read_spec(file, request.all("--set"), [&](const Text& name, Bytes limit) {
    return named_files_[normal_name(name)] = load(name, limit);
  });
  most_gpus_ = std::max(kMostServedGpus, laid_out_gpus(spec));
  most_host_links_ = std::max(kMostServedHostLinks, laid_out_host_links(spec));
}

File StartingSpec::named_file(const Text& name, Bytes limit) const {
  const auto found = named_files_.find(normal_name(name));
  if (found == named_files_.end()) {
    throw InputError(
        {"file_not_served", name.where,
         fmt::format("the server reads only files that the starting spec names, and {} is not one",
                     in_quotes(name.value)),
         "download this spec, and start railfab serve on it"});
  }
  if (std::ssize(found->second.content) > limit.count) {
    throw InputError(
        {"limit", name.where,
         fmt::format("{} is over the limit of {}", in_quotes(name.value), to_text(limit)),
         "check that it is the right file"});
  }
  return found->second;
}

Spec StartingSpec::read_edited(const std::string& text,
                               const std::vector<std::string>& sets) const {
  if (std::ssize(text) > kLargestYamlFile.count) {
    throw InputError({"limit",
                      {file.path},
                      "the spec is over the limit of " + to_text(kLargestYamlFile),
                      "make it smaller"});
  }
  Spec spec = read_spec({file.path, text}, as_flag_values(sets, "--set"),
                        [this](const Text& name, Bytes limit) { return named_file(name, limit); });
  require_servable(spec, laid_out_gpus(spec), "GPU", most_gpus_);
  require_servable(spec, laid_out_host_links(spec), "host link", most_host_links_);
  return spec;
}

}  // namespace railfab
