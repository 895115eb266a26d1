#include "model/spec/reliability_keys.h"

#include "core/host_list.h"

namespace railfab {
namespace {

Keys failure_rate_keys(ReliabilitySpec& reliability) {
  Keys keys;
  for (const auto& component : kComponents) {
    keys.push_back(
        {component.name, "0.02", "failures a year", [&reliability, &component](const Field& field) {
           reliability.failures_per_year[component.value] = field.number(0, 1e4);
         }});
  }
  return keys;
}

Keys service_keys(SharedService& service, const std::vector<SharedService>& earlier) {
  const auto read_name = [&](const Field& field) {
    service.name = field.text().value;
    require_host_name(field.text());
    if (std::ranges::find(earlier, service.name, &SharedService::name) != earlier.end()) {
      field.refuse("repeats " + in_quotes(service.name), "give each service its own name");
    }
  };
  const auto read_servers = [&service](const Field& field) { service.servers = field.host_list(); };
  return {{"name", "scheduler", "of the service", read_name},
          {"servers", "\"gpu[001-016]\"", "that need it; default: all", list_of(read_servers)}};
}

SharedService read_service(const Field& item, const std::vector<SharedService>& earlier) {
  SharedService service;
  const Keys keys = service_keys(service, earlier);
  if (item.node.kind == YamlNode::Kind::scalar) {
    keys.front().read(item);
  } else {
    read_keys(item, keys);
  }
  if (service.name.empty()) {
    item.refuse("has a service without a name", "write each like {name: scheduler}");
  }
  return service;
}

}  // namespace

Key reliability_section(ReliabilitySpec& reliability) {
  const auto read_services = [&reliability](const Field& field) {
    for (const Field& item : field.items()) {
      reliability.shared_services.push_back(read_service(item, reliability.shared_services));
    }
  };
  SharedService unused;
  return {.name = "reliability",
          .help = "how often parts fail, and what that costs a job",
          .starter = Key::Starter::omitted,
          .children = {
              {.name = "failures_per_year",
               .help = "of one component",
               .children = failure_rate_keys(reliability)},
              {"checkpoint_interval", "30min", "of a job",
               [&](const Field& field) { reliability.checkpoint_interval = field.long_time(); }},
              {"restart_time", "10min", "of a job, after a failure",
               [&](const Field& field) { reliability.restart_time = field.long_time(); }},
              {"shared_services", "[{name: scheduler}]", "what servers depend on",
               list_of(value_or_map_of(service_keys(unused, reliability.shared_services),
                                       read_services))},
          }};
}

}  // namespace railfab
