#include "front/app/inputs.h"
#include "front/app/outputs.h"
#include "front/app/traffic_input.h"
#include "front/report/paths_report.h"

namespace railfab {
namespace {

// The text shows only a few backups, so it does without them where they take long.
constexpr std::size_t kMostBackupsForText = 1 << 16;

void require_srv6_balancer(const RunOptions& options) {
  const auto& asked = options.load_balancing;
  if (asked && load_balancer(asked->value).wrapping != LoadBalancer::Wrapping::srv6) {
    throw InputError({"usage", asked->where,
                      std::string(row_of(kLoadBalancers, asked->value).name) + " plans no paths",
                      "use srv6 or srv6-spray; for pinned IP routes, use --headend none"});
  }
}

}  // namespace

std::string run_paths(const Request& request, Warnings& warnings, Progress& progress) {
  RunOptions options = run_options(request, warnings);
  require_srv6_balancer(options);
  const Cluster cluster(load_spec(request), warnings);
  options.conditions = read_conditions(cluster, fault_flags(request));
  const bool writes_files = request.find("--output").has_value();
  const bool lists_all = writes_files || request.format == Format::json;
  const PathListing written = writes_files ? PathListing::lists_and_routes : PathListing::one_list;
  const std::vector<PathStudy> studies =
      study_paths(cluster, load_traffic(request, cluster, options, warnings, progress), options,
                  lists_all ? SIZE_MAX : kMostBackupsForText, warnings, progress,
                  lists_all ? written : PathListing::none);

  std::string json = lists_all ? paths_json(cluster.fabric, studies, progress) : "";
  if (writes_files) {
    std::vector<File> files = route_files(cluster, studies);
    files.push_back({"paths.json", std::move(json)});
    write_outputs(request, files, warnings, progress);
    json = std::move(files.back().content);
  }
  return request.format == Format::json ? std::move(json) : paths_text(cluster.fabric, studies);
}

}  // namespace railfab
