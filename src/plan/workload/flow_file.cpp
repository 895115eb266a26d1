#include "plan/workload/flow_file.h"

#include <fmt/core.h>

#include <cctype>
#include <map>

#include "core/csv_reader.h"
#include "core/quantity.h"

namespace railfab {
namespace {

constexpr double kLatestStartUs = 1e12;
constexpr std::int64_t kMostBytesInAll = std::int64_t{1} << 62;

using NodeNames = std::map<std::string, DeviceId>;

NodeNames node_names(const Fabric& fabric) {
  NodeNames names;
  for (const Network& network : fabric.networks) {
    for (const DeviceId node : network.nodes) {
      names.emplace(to_lower(fabric.devices[node].name), node);
    }
  }
  return names;
}

void parse_end(const Text& cell, std::string_view what, const Fabric& fabric,
               const NodeNames& nodes, GpuId& gpu, DeviceId& node) {
  if (const auto named = nodes.empty() ? nodes.end() : nodes.find(to_lower(cell.value));
      named != nodes.end()) {
    gpu = kNoId<GpuId>;
    node = named->second;
  } else if (!nodes.empty() && std::isalpha(static_cast<unsigned char>(cell.value[0])) != 0) {
    throw InputError(
        {.where = cell.where,
         .cause = "there is no node named " + in_quotes(cell.value),
         .fix = fmt::format("use a GPU rank, or a name such as {}", nodes.begin()->first)});
  } else {
    gpu = id_at<GpuId>(parse_integer(cell, what, {0, fabric.gpu_count() - 1}));
  }
}

Flow parse_flow(const std::vector<Text>& row, const Fabric& fabric, const NodeNames& nodes) {
  Flow flow;
  parse_end(row[0], "the GPU rank in src", fabric, nodes, flow.source, flow.source_node);
  parse_end(row[1], "the GPU rank in dst", fabric, nodes, flow.destination, flow.destination_node);
  flow.size = parse_size(row[2], "bytes");
  if (!row[3].value.empty()) {
    flow.start = Microseconds{parse_number(row[3], "start_us", {0, kLatestStartUs})};
  }
  if (!row[4].value.empty()) {
    flow.traffic_class = choose(row[4], "the class", kTrafficClasses).value;
  }
  if (flow.source == flow.destination && flow.source_node == flow.destination_node) {
    throw InputError({.where = row[0].where,
                      .cause = fmt::format("this flow goes from {}{} to itself",
                                           flow.source == kNoId<GpuId> ? "" : "GPU ", row[0].value),
                      .fix = "correct src or dst, or remove the row"});
  }
  return flow;
}

void require_network(const Fabric& fabric, const Flow& flow, NetworkId network,
                     const Position& where) {
  if (network_of(fabric, flow) != network ||
      (flow.destination_node != kNoId<DeviceId> &&
       fabric.devices[flow.destination_node].network != network)) {
    throw InputError({.where = where,
                      .cause = fmt::format(
                          "this flow leaves the {} network, which the file's first flow starts on",
                          fabric.networks[network].name),
                      .fix = "give each network its own file; they share no link"});
  }
}

// A GPU takes its nearest NIC, and a node's NICs take turns.
NicId nic_at(const Forwarding& forwarding, GpuId gpu, DeviceId node, std::size_t row) {
  const Fabric& fabric = forwarding.fabric;
  if (node != kNoId<DeviceId>) {
    const auto nics = fabric.nics_of(node, forwarding.network);
    return nics[row % nics.size()];
  }
  require_alive(forwarding, gpu);
  const auto nics = fabric.nics_of(fabric.server_of(gpu), forwarding.network);
  return nics[index_of(gpu) % fabric.servers.gpus * nics.size() / fabric.servers.gpus];
}

}  // namespace

NetworkId network_of(const Fabric& fabric, const Flow& flow) {
  const DeviceId node =
      flow.source_node != kNoId<DeviceId> ? flow.source_node : flow.destination_node;
  return node == kNoId<DeviceId> ? kBackend : fabric.devices[node].network;
}

GpuId gpu_on_rail_of(const Fabric& fabric, GpuId sender, GpuId receiver) {
  const std::uint32_t span = fabric.gpus_sharing_nics();
  return GpuId{index_of(sender) / span * span + index_of(receiver) % span};
}

std::vector<Flow> read_flows(const File& file, const Fabric& fabric, Warnings& warnings) {
  std::vector<Flow> flows;
  const NodeNames nodes = node_names(fabric);
  std::int64_t total = 0;
  const auto add_flow = [&](const std::vector<Text>& row) {
    flows.push_back(parse_flow(row, fabric, nodes));
    require_network(fabric, flows.back(), network_of(fabric, flows.front()), row[0].where);
    total += flows.back().size.count;
    if (total > kMostBytesInAll) {
      throw InputError({"limit", row[2].where, "the flows so far add up to over 4 EiB",
                        "check the unit of the bytes column"});
    }
  };
  read_csv(file,
           {{{"src", "source", "from", "src_rank", "source_rank"}},
            {{"dst", "destination", "dest", "to", "dst_rank", "destination_rank"}},
            {{"bytes", "size", "size_bytes"}},
            {.names = {"start_us", "start_time_us"}, .required = false, .has_decimals = true},
            {.names = {"class"}, .required = false}},
           warnings, add_flow);
  if (flows.empty()) {
    throw InputError({.where = {file.path, 1},
                      .cause = "the file has no flows",
                      .fix = "add rows like 0,8,1G below the header"});
  }
  return flows;
}

Schedule flow_schedule(const Forwarding& forwarding, const std::vector<Flow>& flows, bool pxn,
                       int qps) {
  const Fabric& fabric = forwarding.fabric;
  const auto fill = [&forwarding, &fabric, &flows, pxn, qps](std::size_t row, Stream& stream) {
    const Flow& flow = flows[row];
    stream.start = flow.start;
    stream.traffic_class = flow.traffic_class;
    stream.bytes = static_cast<double>(flow.size.count);
    NicId from = nic_at(forwarding, flow.source, flow.source_node, row);
    const NicId to = nic_at(forwarding, flow.destination, flow.destination_node, row);
    const bool between_gpus = flow.source != kNoId<GpuId> && flow.destination != kNoId<GpuId>;
    if (between_gpus &&
        fabric.scale_up_domain(flow.source) == fabric.scale_up_domain(flow.destination)) {
      stream.copies.push_back({flow.source, flow.destination});
      return;
    }
    stream.bytes /= qps;
    const GpuId sender =
        pxn && between_gpus ? gpu_on_rail_of(fabric, flow.source, flow.destination) : flow.source;
    if (sender != flow.source) {
      stream.copies.push_back({flow.source, sender, static_cast<double>(qps)});
      from = fabric.nics_of(sender).first;
    }
    for (int qp = 0; qp < qps; ++qp) {
      connect(forwarding, from, to, static_cast<std::uint32_t>(row * qps + qp), stream);
    }
  };
  return {flows.size(), std::ssize(flows) * qps * fabric.networks[forwarding.network].links_per_nic,
          fill};
}

}  // namespace railfab
