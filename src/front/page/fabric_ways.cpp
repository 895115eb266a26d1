#include "front/page/fabric_ways.h"

#include <cmath>

#include "analysis/study/fault_names.h"
#include "analysis/study/prediction.h"
#include "analysis/study/trace_route.h"
#include "core/random.h"
#include "front/page/fabric_sections.h"
#include "front/report/route_report.h"
#include "front/report/trace_report.h"
#include "model/fabric/naming.h"
#include "plan/routing/path_picker.h"

namespace railfab {
namespace {

// Each is up to about 0.3 MB of a report.
constexpr std::size_t kMostHashedWays = 1 << 17;
constexpr std::size_t kMostPlannedWays = 1 << 15;
// Outside a Clos, ways are longer and few are alike.
constexpr std::size_t kCostOfLongWays = 4;
// Planning one flow by itself takes a pass over the network's links.
constexpr std::size_t kLinkVisitsForLoneFlows = 1 << 19;

/// The places of the sending and the receiving link among their servers' links.
using PortPair = std::pair<std::size_t, std::size_t>;

TraceEnd end_at_gpu(const Fabric& fabric, GpuId gpu) {
  return {fabric.server_of(gpu), gpu, gpu_label(fabric, gpu)};
}

Json routes_as_traced(std::vector<TracedRoute> routes) {
  return Json::parse(format_trace({.routes = std::move(routes)}, Format::json))["routes"];
}

Json way_nanoseconds(Duration time) {
  return json_number(std::chrono::duration<double, std::nano>{time}.count());
}

class WayCollector {
 public:
  WayCollector(const PageModel& model, const Forwarding& forwarding, const WaysQuery& query)
      : model_(model),
        fabric_(forwarding.fabric),
        forwarding_(forwarding),
        query_(query),
        network_(fabric_.networks[forwarding.network]),
        balancer_(load_balancer_for(network_, asked_balancing())) {}

  Json collect(Progress& progress) {
    Json json = ends_json();
    const bool is_planned = balancer_.wrapping == LoadBalancer::Wrapping::srv6;
    const std::size_t most = (is_planned ? kMostPlannedWays : kMostHashedWays) /
                             (network_.routing == RoutingRule::up_down ? 1 : kCostOfLongWays);
    const std::size_t most_class_pairs = most / std::max<std::size_t>(port_pairs_.size(), 1);
    const auto most_classes =
        static_cast<std::size_t>(std::sqrt(static_cast<double>(most_class_pairs)));
    is_exact_ = is_planned || query_.servers <= most_classes;
    json["server_classes"] = classify_servers(most_classes, is_exact_ && !is_planned);
    json["classes"] = class_links_.size();
    json["port_pairs"] = port_pairs_.size();

    const std::vector<JobFlow> flows = flows_between_classes();
    json["way_of"] = is_planned ? planned_ways(flows, progress) : hashed_ways(flows);
    json["is_exact"] = is_exact_;
    json["ways"] = std::move(ways_);
    json["server_links"] = server_links_json(json["server_classes"].size());
    json["steps"] = std::move(steps_);
    return json;
  }

 private:
  Located<LoadBalancing> asked_balancing() const {
    if (query_.forces_srv6) {
      return {LoadBalancing::srv6};
    }
    return forwarding_.network == kBackend
               ? model_.options.load_balancing.value_or(network_.load_balancing)
               : network_.load_balancing;
  }

  std::vector<LinkId> links_of_server(DeviceId server) const {
    return links_in_network(fabric_, server, forwarding_.network);
  }
  DeviceId leaf_of(LinkId link) const { return fabric_.links[link].b.device; }

  // A link to a router inside the server is no cable, and is its NIC's only one.
  std::size_t place_of_port(DeviceId server, const TraceHop& nic, const TraceHop& cable) const {
    const auto links = links_of_server(server);
    auto match = std::ranges::find(links, link_of(cable.arc));
    if (match == links.end()) {
      match = std::ranges::find(links, nic.from, [&](LinkId link) {
        return nic_label(fabric_,
                         fabric_.nics_of(server, forwarding_.network)[fabric_.links[link].a.port]);
      });
    }
    return static_cast<std::size_t>(match - links.begin());
  }

  // Takes the switches and cables out of the route, and gives the number of its pair of ports.
  Json cut_out_middle(TracedRoute& route, DeviceId from, DeviceId to) {
    auto& hops = route.hops;
    const auto first = std::ranges::find(hops, HopKind::nic, &TraceHop::kind);
    if (first == hops.end()) {
      return {};
    }
    const auto last = std::ranges::find(first + 1, hops.end(), HopKind::nic, &TraceHop::kind);
    const PortPair ports{place_of_port(from, *first, *(first + 1)),
                         place_of_port(to, *last, *(last - 1))};
    hops.erase(first + 1, last);
    const auto known = std::ranges::find(port_pairs_, ports);
    const auto number = known - port_pairs_.begin();
    if (known == port_pairs_.end()) {
      port_pairs_.push_back(ports);
    }
    return {ports.first, ports.second, number};
  }

  Json ends_json() {
    const Cluster& cluster = model_.cluster();
    Warnings told_already;
    const NcclSettings nccl = settings_for(cluster.spec, model_.options, told_already);
    const bool pxn = nccl.pxn && nccl.pxn_for_send_receive && !query_.is_guest;
    const DeviceId from{0};
    const auto to = id_at<DeviceId>(std::min(fabric_.servers.count - 1, 1));
    // The ends are the same under every balancer, and this one is quick on both technologies.
    const Located<LoadBalancing> quick{LoadBalancing::pinned};
    std::vector<TracedRoute> routes;
    Json ports = Json::array();
    for (const GpuId sender : fabric_.gpus_of(from)) {
      for (const GpuId receiver : fabric_.gpus_of(to)) {
        const TraceEnd a = end_at_gpu(fabric_, sender);
        const TraceEnd b = end_at_gpu(fabric_, receiver);
        const RouteTracer tracer{cluster, forwarding_.conditions, a, b, model_.options.seed, quick};
        routes.push_back(tracer.over_network(model_.deployment.plant, forwarding_, pxn));
        ports.push_back(cut_out_middle(routes.back(), from, to));
      }
    }
    return {{"from", fabric_.devices[from].name},
            {"to", fabric_.devices[to].name},
            {"ends", routes_as_traced(std::move(routes))},
            {"end_ports", ports}};
  }

  Json classify_servers(std::size_t most_classes, bool keeps_each_apart) {
    std::map<std::vector<std::uint32_t>, std::size_t> classes;
    Json class_of = Json::array();
    const std::size_t width = links_of_server(DeviceId{0}).size();
    for (const DeviceId server : IdRange<DeviceId>{DeviceId{0}, id_at<DeviceId>(query_.servers)}) {
      const auto links = links_of_server(server);
      std::vector<std::uint32_t> key{
          keeps_each_apart ? index_of(server)
                           : static_cast<std::uint32_t>(fabric_.devices[server].tenant)};
      for (const LinkId link : links) {
        key.push_back(index_of(leaf_of(link)));
      }
      const auto [entry, is_new] = classes.try_emplace(key, classes.size());
      if (entry->second == most_classes || links.size() != width) {
        break;
      }
      if (is_new) {
        class_links_.push_back(links);
      }
      class_of.push_back(entry->second);
    }
    return class_of;
  }

  std::vector<JobFlow> flows_between_classes() const {
    std::vector<JobFlow> flows;
    for (const auto& from : class_links_) {
      const int tenant = fabric_.devices[fabric_.links[from.front()].a.device].tenant;
      for (const auto& to : class_links_) {
        for (const auto& [out, in] : port_pairs_) {
          flows.push_back({.from = from[out], .to = to[in], .bytes = 1, .tenant = tenant});
        }
      }
    }
    return flows;
  }

  bool is_joined(const JobFlow& flow) const {
    return forwarding_.connects(leaf_of(flow.from), leaf_of(flow.to));
  }

  Json hashed_ways(const std::vector<JobFlow>& flows) {
    PathPicker picker(forwarding_, model_.cluster().addresses, balancer_,
                      draw(model_.options.seed, 0));
    std::map<Path, std::size_t> known;
    std::map<std::pair<DeviceId, DeviceId>, std::size_t> by_leaves;
    Json way_of = Json::array();
    for (const JobFlow& flow : flows) {
      if (!is_joined(flow)) {
        way_of.push_back(nullptr);
        continue;
      }
      const std::pair leaves{leaf_of(flow.from), leaf_of(flow.to)};
      if (!is_exact_ && by_leaves.contains(leaves)) {
        way_of.push_back(by_leaves[leaves]);
        continue;
      }
      const Path& path = picker.pick({flow.from, flow.to});
      const auto [entry, is_new] = known.try_emplace(path, ways_.size());
      if (is_new) {
        ways_.push_back(way_json(path, flow.to));
      }
      way_of.push_back(by_leaves[leaves] = entry->second);
    }
    return way_of;
  }

  PlannedPaths plan_each(std::span<const JobFlow> flows, const Steering& steering,
                         Progress& progress) {
    CancelOnly quiet(progress);
    if (flows.size() * network_.links.size() > kLinkVisitsForLoneFlows) {
      is_exact_ = false;
      return steer(forwarding_, flows, steering, {}, quiet).paths;
    }
    PlannedPaths paths;
    for (const JobFlow& flow : flows) {
      paths.add(steer(forwarding_, {&flow, 1}, steering, {}, quiet).paths[0]);
    }
    return paths;
  }

  Json planned_ways(const std::vector<JobFlow>& flows, Progress& progress) {
    Steering steering = steering_for(model_.cluster(), forwarding_.network, model_.options.steering,
                                     balancer_.value == LoadBalancing::srv6_spray);
    is_exact_ = std::exchange(steering.paths_per_flow, 1) == 1;
    std::map<std::tuple<DeviceId, DeviceId, int, int>, std::size_t> known;
    std::vector<JobFlow> distinct;
    Json way_of = Json::array();
    for (const JobFlow& flow : flows) {
      if (!is_joined(flow)) {
        way_of.push_back(nullptr);
        continue;
      }
      const int receiving_tenant = fabric_.devices[fabric_.links[flow.to].a.device].tenant;
      const auto [entry, is_new] = known.try_emplace(
          {leaf_of(flow.from), leaf_of(flow.to), flow.tenant, receiving_tenant}, distinct.size());
      if (is_new) {
        distinct.push_back(flow);
      }
      way_of.push_back(entry->second);
    }
    const PlannedPaths paths = plan_each(distinct, steering, progress);
    const SidPlan sids(fabric_, forwarding_.network, steering.sid_block);
    for (std::size_t i = 0; i < distinct.size(); ++i) {
      ways_.push_back(way_json(paths[i], distinct[i].to));
      if (!paths[i].empty() && steering.headend != Headend::none) {
        add_sids(ways_.back(), sids, paths[i], distinct[i].to);
      }
    }
    return way_of;
  }

  void add_sids(Json& way, const SidPlan& sids, std::span<const ArcId> path, LinkId to) const {
    std::vector<Ipv6> containers;
    encode_path(fabric_, sids, path, to, containers);
    way["sids"] = containers_json(containers);
    for (const SidStep& step : sid_steps(fabric_, sids, path, containers)) {
      way["srv6"].push_back({to_text(step.destination), step.segments_left, step.behavior});
    }
  }

  Json way_json(std::span<const ArcId> path, LinkId to) {
    Json steps = Json::array();
    Json next_hops = Json::array();
    for (const ArcId arc : path) {
      steps.push_back(step_number(arc));
      next_hops.push_back(equal_next_hops(forwarding_, arc, leaf_of(to)));
    }
    return {{"steps", std::move(steps)}, {"next_hops", std::move(next_hops)}};
  }

  /// By server and link: the step up to its leaf, and the step down from it.
  Json server_links_json(std::size_t servers) {
    Json rows = Json::array();
    for (std::size_t server = 0; server < servers; ++server) {
      Json& row = rows.emplace_back(Json::array());
      for (const LinkId link : links_of_server(id_at<DeviceId>(server))) {
        row.push_back({step_number(upward(link)), step_number(downward(link))});
      }
    }
    return rows;
  }

  /// A step is the switch that an arc leaves, if any, and then its cable, if any.
  std::size_t step_number(ArcId arc) {
    const auto [entry, is_new] = step_numbers_.try_emplace(arc, steps_.size());
    if (is_new) {
      const Plant& plant = model_.deployment.plant;
      const Device& tail = fabric_.devices[fabric_.tail(arc).device];
      const LinkId link = link_of(arc);
      steps_.push_back(Json::array(
          {tail.tier == 0
               ? Json()
               : Json::array(
                     {tail.name, way_nanoseconds(network_.tiers[tail.tier - 1].model.latency)}),
           fabric_.is_internal(link)
               ? Json()
               : Json::array(
                     {device_and_port(fabric_, arc), device_and_port(fabric_, reversed(arc)),
                      way_nanoseconds(plant.delay(link)), json_number(fabric_.speed(arc).gbps()),
                      json_number(plant.length(link).count)})}));
    }
    return entry->second;
  }

  const PageModel& model_;
  const Fabric& fabric_;
  const Forwarding& forwarding_;
  const WaysQuery& query_;
  const Network& network_;
  const LoadBalancer& balancer_;

  std::vector<PortPair> port_pairs_;
  /// The links of each class's first server.
  std::vector<std::vector<LinkId>> class_links_;
  /// Whether each way is the one that `trace` takes, and not just one as short.
  bool is_exact_ = false;
  Json ways_ = Json::array();
  Json steps_ = Json::array();
  std::unordered_map<ArcId, std::size_t> step_numbers_;
};

}  // namespace

Json fabric_ways_json(const PageModel& model, const Forwarding& forwarding, const WaysQuery& query,
                      Progress& progress) {
  // A path policy may leave some pair no way, and a network may be too large for micro-SIDs.
  try {
    return WayCollector(model, forwarding, query).collect(progress);
  } catch (const InfeasibleError& error) {
    return {{"why_none", error.diagnostic().cause}};
  } catch (const InputError& error) {
    return {{"why_none", error.diagnostic().cause}};
  }
}

Json scale_up_way_json(const PageModel& model) {
  const TraceEnd from = end_at_gpu(model.cluster().fabric, GpuId{0});
  const TraceEnd to = end_at_gpu(model.cluster().fabric, GpuId{1});
  const RouteTracer tracer{model.cluster(), model.options.conditions, from, to};
  return routes_as_traced({tracer.over_scale_up()}).front();
}

}  // namespace railfab
