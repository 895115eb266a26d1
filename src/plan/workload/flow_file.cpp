#include "plan/workload/flow_file.h"

#include <fmt/core.h>

#include "core/csv_reader.h"
#include "core/quantity.h"

namespace railfab {
namespace {

constexpr double kLatestStartUs = 1e12;
constexpr std::int64_t kMostBytesInAll = std::int64_t{1} << 62;

Flow parse_flow(const std::vector<Text>& row, const Fabric& fabric) {
  const auto rank = [&](const Text& cell, std::string_view column) {
    return id_at<GpuId>(parse_integer(cell, column, {0, fabric.gpu_count() - 1}));
  };
  Flow flow{rank(row[0], "the GPU rank in src"), rank(row[1], "the GPU rank in dst"),
            parse_size(row[2], "bytes")};
  if (!row[3].value.empty()) {
    flow.start = Microseconds{parse_number(row[3], "start_us", {0, kLatestStartUs})};
  }
  if (flow.source == flow.destination) {
    throw InputError(
        {.where = row[0].where,
         .cause = fmt::format("this flow goes from GPU {} to itself", index_of(flow.source)),
         .fix = "correct src or dst, or remove the row"});
  }
  return flow;
}

// The GPU in the sender's domain and server that sits where the receiver does in its own.
GpuId gpu_on_rail_of(const Fabric& fabric, GpuId sender, GpuId receiver) {
  const std::uint32_t span = std::min(fabric.servers.gpus, fabric.servers.scale_up.gpus.value);
  return GpuId{index_of(sender) / span * span + index_of(receiver) % span};
}

}  // namespace

std::vector<Flow> read_flows(const File& file, const Fabric& fabric, Warnings& warnings) {
  std::vector<Flow> flows;
  std::int64_t total = 0;
  const auto add_flow = [&](const std::vector<Text>& row) {
    flows.push_back(parse_flow(row, fabric));
    if ((total += flows.back().size.count) > kMostBytesInAll) {
      throw InputError({"limit", row[2].where, "the flows so far add up to over 4 EiB",
                        "check the unit of the bytes column"});
    }
  };
  read_csv(file,
           {{{"src", "source", "from"}},
            {{"dst", "destination", "dest", "to"}},
            {{"bytes", "size", "size_bytes"}},
            {.names = {"start_us"}, .required = false}},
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
    stream.bytes = static_cast<double>(flow.size.count);
    if (fabric.scale_up_domain(flow.source) == fabric.scale_up_domain(flow.destination)) {
      stream.copies.push_back({flow.source, flow.destination});
      return;
    }
    stream.bytes /= qps;
    const GpuId sender = pxn ? gpu_on_rail_of(fabric, flow.source, flow.destination) : flow.source;
    if (sender != flow.source) {
      stream.copies.push_back({flow.source, sender, static_cast<double>(qps)});
    }
    for (int qp = 0; qp < qps; ++qp) {
      connect(forwarding, fabric.nics_of(sender).first, fabric.nics_of(flow.destination).first,
              static_cast<std::uint32_t>(row * qps + qp), stream);
    }
  };
  return {flows.size(), std::ssize(flows) * qps * fabric.networks[forwarding.network].planes, fill};
}

}  // namespace railfab
