#include "front/page/result_json.h"

#include <fmt/core.h>

#include "analysis/evidence/log_line.h"
#include "analysis/study/overview.h"

namespace railfab {

void keep_first_items(Json& list, std::size_t most) {
  if (list.size() > most) {
    list.erase(list.begin() + static_cast<std::ptrdiff_t>(most), list.end());
  }
}

std::size_t count_in_query(const PageQuery& query, std::string_view key) {
  const auto found = query.find(key);
  const auto count = found == query.end() ? 0 : whole_number_in(found->second).value_or(-1);
  if (count < 0) {
    throw InputError(
        {.cause = fmt::format("{} is {}, not a whole number", key, in_quotes(found->second))});
  }
  return static_cast<std::size_t>(count);
}

IdVector<DeviceId, char> devices_of_first_pod(const Fabric& fabric) {
  const Network& backend = fabric.networks[kBackend];
  IdVector<DeviceId, char> is_inside(fabric.devices.size(), backend.pods > 1 ? 0 : 1);
  for (const LinkId id : backend.links) {
    const Link& link = fabric.links[id];
    if (fabric.devices[link.b.device].pod == 0) {
      is_inside[link.a.device] = is_inside[link.b.device] = 1;
    }
  }
  return is_inside;
}

RunOptions quick_and_healthy(const PageModel& model) {
  RunOptions options = model.options;
  options.conditions = {};
  options.most_connections = kQuickConnections;
  return options;
}

}  // namespace railfab
