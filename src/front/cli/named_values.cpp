#include "front/cli/named_values.h"

#include <map>

#include "analysis/study/tuning.h"
#include "model/spec/catalog_keys.h"
#include "model/spec/model_keys.h"
#include "plan/config/collect_kit.h"
#include "plan/config/configs.h"
#include "sim/packet_options.h"
#include "system/lab/lab_test.h"

namespace railfab {
namespace {

std::vector<std::string> auto_or(std::vector<std::string> names) {
  names.insert(names.begin(), "auto");
  return names;
}

std::vector<std::string> srv6_balancers() {
  std::vector<std::string> names;
  for (const auto& [name, value] : kLoadBalancers) {
    if (load_balancer(value).wrapping == LoadBalancer::Wrapping::srv6) {
      names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> named_values(std::string_view command, std::string_view flag) {
  static const std::map<std::string_view, std::vector<std::string>> by_flag{
      {"--algorithm", auto_or(names_in(kAlgorithms))},
      {"--cc", names_in(kCongestionControls)},
      {"--collective", names_in(collectives())},
      {"--domain", {"scale-up", "backend", "storage", "frontend", "management"}},
      {"--engine", {"flow", "packet"}},
      {"--entropy", names_in(kEntropyRules)},
      {"--goal", names_in(kTuningGoals)},
      {"--headend", names_in(kHeadends)},
      {"--lb", names_in(kLoadBalancers)},
      {"--model", model_names()},
      {"--only", lab_step_names()},
      {"--placement", names_in(kServerOrders)},
      {"--protocol", auto_or(names_in(kProtocols))},
      {"--scheduler", names_in(kJobSchedulers)},
      {"--server", entry_names(Catalog(), "servers")},
      {"--skip", lab_step_names()},
      {"--switch", entry_names(Catalog(), "switches")},
      {"--target", names_in(config_targets())},
      {"--transport", names_in(kTransports)},
  };
  if (command == "paths" && flag == "--lb") {
    return srv6_balancers();
  }
  const auto names = by_flag.find(flag);
  return names == by_flag.end() ? std::vector<std::string>{} : names->second;
}

}  // namespace railfab
