#include "model/spec/server_keys.h"

#include <fmt/core.h>

#include "core/host_list.h"
#include "model/spec/catalog_keys.h"

namespace railfab {
namespace {

constexpr int kMostGpusInAServer = 128;
constexpr int kMostNicsInAServer = 64;
constexpr int kLargestMesh = 16;
constexpr auto kScaleUpTopologies =
    std::to_array<Named<bool>>({{"switched", false}, {"mesh", true}});

// Vendors quote these in bytes, so a bare number or "GB" could mean either.
KeyReader into_bandwidth(BitRate& target) {
  return [&target](const Field& field) {
    const std::string text = field.text().value;
    if (text.ends_with('B') || text.find_first_not_of("0123456789.,") == std::string::npos) {
      field.refuse("may mean bits or bytes", "write it like 450 GB/s or 3600 Gbps");
    }
    target = field.rate().value;
  };
}

Keys server_inside_keys(GpuSpec& gpu, HostSpec& host) {
  constexpr auto kLeftOut = Key::Starter::omitted;
  return {
      {"gpu_generation", "hopper", "or ampere, blackwell, cdna; default: by scale_up",
       one_of(names_in(kGpuGenerations),
              [&gpu](const Field& field) {
                gpu.generation = field.choice(kGpuGenerations).value;
                gpu.is_generation_given = true;
              })},
      {"gpu_tflops", "989", "of one GPU, dense BF16", into(gpu.teraflops, 1, 1e6), kLeftOut},
      {"pcie_generation", "5", "default: 5, or the first that carries a GPU's NICs",
       into(host.pcie_generation, 3, kNewestPcie)},
      {"gpus_per_pcie_switch", "2", "they share its link to the CPU",
       into(host.gpus_per_pcie_switch, 1, kMostGpusInAServer), kLeftOut},
      {"numa_nodes", "2", "CPU sockets", into(host.numa_nodes, 1, 16), kLeftOut},
      {"numa_bandwidth", "22 GB/s", "between them, one way", into_bandwidth(host.numa_bandwidth),
       kLeftOut},
      {"memory_bandwidth", "215 GB/s", "of one NUMA node", into_bandwidth(host.memory_bandwidth),
       kLeftOut},
      {"gpu_direct", "on", "off stages network traffic in host memory", into(host.has_gpu_direct)},
  };
}

Keys scale_up_keys(ScaleUpSpec& scale_up) {
  return {
      {"gpus", "8", "GPUs in one domain; default: one server", into(scale_up.gpus, 1, 4096)},
      {"bandwidth", "450 GB/s", "of one GPU, one way", into_bandwidth(scale_up.bandwidth)},
      {"efficiency", "0.822", "the share of it that NCCL's payload gets",
       into(scale_up.efficiency, 0.01, 1), Key::Starter::omitted},
      {"topology", "switched", "or mesh", into(scale_up.is_mesh, kScaleUpTopologies),
       Key::Starter::omitted},
      {"latency", "700ns", "from one GPU to another", into(scale_up.latency),
       Key::Starter::omitted},
  };
}

Keys server_chassis_keys(ServerSpec& servers) {
  constexpr auto kLeftOut = Key::Starter::omitted;
  return figure_keys(servers.figures) +
         Keys{{"liquid_cooled", "85%", "of its heat",
               [&servers](const Field& field) { servers.liquid_cooled = field.share(); }, kLeftOut},
              {"nics_per_cage", "2", "backend NICs behind one module",
               into(servers.nics_per_cage, 1, 2), kLeftOut},
              {"per_rack", "4", "default: as many as fit", into(servers.per_rack, 1, 100),
               kLeftOut}};
}

Keys server_hardware_keys(Spec& spec) {
  return server_chassis_keys(spec.servers) +
         Keys{
             {"gpus", "8", "GPUs in each server", into(spec.servers.gpus, 1, kMostGpusInAServer),
              Key::Starter::set},
             {"nics", "8", "backend NICs in each server; default: one for each GPU",
              [&spec](const Field& field) {
                spec.backend.nics = field.integer(0, kMostNicsInAServer);
                spec.backend.nics_given = true;
              },
              Key::Starter::set},
             {"nic_speed", "400G", "of each NIC",
              [&spec](const Field& field) {
                spec.backend.nic_speed = field.rate();
                spec.backend.nic_speed_given = true;
              },
              Key::Starter::set},
             {"nic_ports", "1", "2 splits each NIC over two leaves",
              into(spec.backend.nic_ports, 1, 2)},
             {"pcie_latency", "500ns", "from a GPU to its NIC", into(spec.servers.pcie_latency),
              Key::Starter::omitted},
             {"nic_latency", "500ns", "through a NIC", into(spec.servers.nic_latency),
              Key::Starter::omitted},
             {.name = "scale_up",
              .help = "NVLink or the like; default: as in an 8-GPU H100 server",
              .children = scale_up_keys(spec.servers.scale_up)},
         } +
         server_inside_keys(spec.servers.gpu, spec.servers.host);
}

Keys server_keys(Spec& spec, const Catalog& catalog) {
  ServerSpec& servers = spec.servers;
  const auto read_model = [&](const Field& field) {
    servers.model = catalog.apply("servers", field.text(), server_hardware_keys(spec));
  };
  const auto read_names = [&](const Field& field) {
    servers.names = expand_host_list(field.host_list(), kMostGpus);
    if (servers.count.value == 0) {
      servers.count = {static_cast<int>(servers.names.size()), field.node.where};
    }
    if (std::ssize(servers.names) < servers.count.value) {
      field.refuse(fmt::format("has {}, but servers.count is {}",
                               counted(std::ssize(servers.names), "name"), servers.count.value),
                   "name every server");
    }
  };
  return Keys{{"count", "32", "servers to connect", into(servers.count, 1, kMostGpus),
               Key::Starter::set},
              {"model", "dgx-h100", "a catalogue server; keys beside it override it",
               suggesting(entry_names(catalog, "servers"), read_model)}} +
         server_hardware_keys(spec) +
         Keys{{"max_count", "64", "lay out names, addresses and spines for this many",
               into(servers.max_count, 1, kMostGpus)},
              {"names", "\"gpu[001-064]\"", "a Slurm host list, in rank order",
               list_of(read_names)}};
}

void check_scale_up(const ServerSpec& servers) {
  const auto& [domain, where] = servers.scale_up.gpus;
  const int gpus = servers.gpus.value;
  if (servers.scale_up.is_mesh && domain > kLargestMesh) {
    throw InputError({"limit", where, fmt::format("a mesh may have up to {} GPUs", kLargestMesh),
                      "use a smaller domain, or 'topology: switched'"});
  }
  if (domain % gpus != 0 && gpus % domain != 0) {
    throw InputError(
        {.where = where,
         .cause = fmt::format("a scale-up domain of {} cuts across servers of {}",
                              counted(domain, "GPU"), gpus),
         .fix = fmt::format("set servers.scale_up.gpus to a multiple or divisor of {}", gpus)});
  }
}

GpuGeneration generation_with(const ScaleUpSpec& scale_up) {
  constexpr BitRate kThirdNvLink = gbps(std::int64_t{8} * 300);
  constexpr BitRate kFifthNvLink = gbps(std::int64_t{8} * 900);
  if (scale_up.is_mesh) {
    return GpuGeneration::cdna;
  }
  if (scale_up.bandwidth <= kThirdNvLink) {
    return GpuGeneration::ampere;
  }
  return scale_up.bandwidth < kFifthNvLink ? GpuGeneration::hopper : GpuGeneration::blackwell;
}

void complete_servers(Spec& spec, const Field& section) {
  ServerSpec& servers = spec.servers;
  if (servers.count.value == 0) {
    section.refuse("has no count", "add one, like 'count: 32'");
  }
  const auto default_to = [](Located<int>& key, const Located<int>& other) {
    key = key.value == 0 ? other : key;
  };
  default_to(servers.max_count, servers.count);
  default_to(servers.scale_up.gpus, servers.gpus);
  if (!servers.gpu.is_generation_given) {
    servers.gpu.generation = generation_with(servers.scale_up);
  }
  if (!spec.backend.nics_given) {
    spec.backend.nics = {std::min(servers.gpus.value, kMostNicsInAServer), servers.gpus.where};
  }
  if (servers.max_count.value < servers.count.value) {
    throw InputError({.where = servers.max_count.where,
                      .cause = fmt::format("servers.max_count is {}, below the count of {}",
                                           servers.max_count.value, servers.count.value),
                      .fix = "raise it, or remove it"});
  }
  const auto gpus = std::int64_t{servers.max_count.value} * servers.gpus.value;
  if (gpus > kMostGpus) {
    throw InputError({"limit", servers.max_count.where,
                      fmt::format("that makes {}, and the limit is {}", counted(gpus, "GPU"),
                                  with_commas(kMostGpus)),
                      "design for at most " + counted(kMostGpus / servers.gpus.value, "server")});
  }
  check_scale_up(servers);
}

}  // namespace

Keys server_entry_keys() {
  Spec unused;
  return unbound(server_hardware_keys(unused));
}

Key servers_section(Spec& spec, const Catalog& catalog) {
  const auto read = [&](const Field& section) {
    catalog.apply("servers", {"generic", section.node.key.where}, server_hardware_keys(spec));
    spec.backend.nic_speed_given = false;
    read_keys(section, server_keys(spec, catalog));
    complete_servers(spec, section);
  };
  return {"servers",
          "",
          "the GPU servers, all alike",
          read,
          Key::Starter::set,
          server_keys(spec, catalog)};
}

}  // namespace railfab
