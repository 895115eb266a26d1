#include "plan/workload/nccl_settings.h"

#include <fmt/core.h>

#include <functional>

#include "core/quantity.h"
#include "core/text_match.h"
#include "plan/workload/nccl_versions.h"

namespace railfab {
namespace {

// "ring,tree", "^tree", or lists for single collectives: "ring;allreduce:tree".
template <class Table>
Exclusions read_exclusions(const EnvironmentVariable& variable, const Table& table) {
  Exclusions exclusions{.where = variable.value.where};
  for (const std::string& entry : split(variable.value.value, ';')) {
    if (entry.empty()) {
      continue;
    }
    const auto parts = split(entry, ':');
    const bool is_negated = parts.back().starts_with('^');
    unsigned named = 0;
    for (const std::string& name : split(parts.back().substr(is_negated ? 1 : 0), ',')) {
      // Before it had two kinds, NCCL had one "CollNet".
      const Text text{canonical(name) == "collnet" ? "collnet_chain" : name, exclusions.where};
      named |= 1U << choose_index(text, variable.name, names_in(table));
    }
    const unsigned excluded = is_negated ? named : ~named;
    if (parts.size() == 1) {
      exclusions.bits.fill(excluded);
    } else {
      const auto kind = collective_named({parts.front(), exclusions.where}).kind;
      exclusions.bits[static_cast<std::size_t>(kind)] = excluded;
    }
  }
  return exclusions;
}

// The greatest distance from a GPU to its NIC that GPUDirect may span. Numbers are the old form.
bool allows_gpu_direct(const EnvironmentVariable& variable, Warnings& warnings) {
  const std::vector<std::string> levels{"loc", "nvl", "nvb", "c2c", "pix",
                                        "pxb", "p2c", "pxn", "phb", "sys"};
  constexpr std::size_t kSameSwitch = 4;
  const std::size_t level =
      is_all_digits(variable.value.value)
          ? kSameSwitch - 1 + parse_integer(variable.value, variable.name, {0, 100})
          : choose_index(variable.value, variable.name, levels);
  if (level == kSameSwitch) {
    warnings.push_back({"ignored_variable", variable.value.where,
                        "the prediction keeps GPUDirect at PIX, but NCCL drops it where a GPU and "
                        "its NIC are two PCIe switches apart",
                        "if 'nvidia-smi topo -m' shows PXB, set servers.gpu_direct=off"});
  }
  return level >= kSameSwitch;
}

struct Variable {
  std::string_view name;
  std::function<void(const EnvironmentVariable&)> read;
};

int whole_number(const EnvironmentVariable& variable, int least, int most) {
  return static_cast<int>(parse_integer(variable.value, variable.name, {least, most}));
}

std::vector<Variable> modelled_variables(NcclSettings& to, Warnings& warnings) {
  // NCCL clamps a count of channels, and refuses none.
  const auto channels = [](auto& target) {
    return [&target](const EnvironmentVariable& variable) {
      target = std::clamp(whole_number(variable, 0, INT32_MAX), 1, kMostChannels);
    };
  };
  const auto enables = [](auto& target) {
    return [&target](const EnvironmentVariable& variable) {
      target = whole_number(variable, 0, 2) > 0;
    };
  };
  const auto size = [](Bytes& target) {
    return [&target](const EnvironmentVariable& variable) {
      target = {whole_number(variable, 1 << 10, INT32_MAX)};
    };
  };
  return {
      {"NCCL_ALGO",
       [&to](const auto& variable) { to.algorithms = read_exclusions(variable, kAlgorithms); }},
      {"NCCL_PROTO",
       [&to](const auto& variable) { to.protocols = read_exclusions(variable, kProtocols); }},
      {"NCCL_MIN_NCHANNELS", channels(to.least_channels)},
      {"NCCL_MAX_NCHANNELS", channels(to.most_channels)},
      {"NCCL_MIN_NRINGS", channels(to.least_channels)},
      {"NCCL_MAX_NRINGS", channels(to.most_channels)},
      {"NCCL_MIN_CTAS", channels(to.least_blocks)},
      {"NCCL_MAX_CTAS", channels(to.most_blocks)},
      {"NCCL_MIN_P2P_NCHANNELS", channels(to.least_send_receive_channels)},
      {"NCCL_MAX_P2P_NCHANNELS", channels(to.most_send_receive_channels)},
      {"NCCL_NCHANNELS_PER_NET_PEER", channels(to.channels_per_network_peer)},
      {"NCCL_NVLS_NCHANNELS", channels(to.nvls_channels)},
      {"NCCL_NVLS_ENABLE", enables(to.nvls)},
      {"NCCL_COLLNET_ENABLE", enables(to.collnet)},
      {"NCCL_PAT_ENABLE", enables(to.pat)},
      {"NCCL_MNNVL_ENABLE", enables(to.multi_server_scale_up)},
      {"NCCL_IB_SPLIT_DATA_ON_QPS", enables(to.splits_on_qps)},
      {"NCCL_BUFFSIZE", size(to.buffer)},
      {"NCCL_P2P_NET_CHUNKSIZE", size(to.send_receive_chunk)},
      {"NCCL_IB_QPS_PER_CONNECTION",
       [&to](const auto& variable) { to.qps = whole_number(variable, 1, kMostQueuePairs); }},
      {"NCCL_CROSS_NIC",
       [&to](const auto& variable) {
         to.cross_nic = static_cast<CrossNic>(whole_number(variable, 0, 2));
       }},
      {"NCCL_NET_GDR_LEVEL",
       [&to, &warnings](const auto& variable) {
         to.gpu_direct = allows_gpu_direct(variable, warnings);
       }},
      {"NCCL_PXN_DISABLE",
       [&to](const auto& variable) { to.pxn = whole_number(variable, 0, 1) == 0; }},
      {"NCCL_P2P_PXN_LEVEL",
       [&to](const auto& variable) {
         const int level = whole_number(variable, 0, 2);
         to.pxn_for_send_receive = level > 0;
         to.pxn_only_if_needed = level == 1;
       }},
  };
}

}  // namespace

NcclSettings read_nccl_settings(int version, const std::vector<EnvironmentVariable>& variables,
                                Warnings& warnings) {
  NcclSettings settings{.version = version, .splits_on_qps = version < since::kQueuePairsTakeTurns};
  const auto modelled = modelled_variables(settings, warnings);
  for (const auto& variable : variables) {
    const auto known = std::ranges::find(modelled, variable.name, &Variable::name);
    if (known != modelled.end()) {
      known->read(variable);
      continue;
    }
    const std::string meant = nearest(variable.name, names_in(modelled));
    warnings.push_back({"ignored_variable", variable.value.where,
                        fmt::format("the prediction does not model {}", variable.name),
                        is_near(variable.name, meant) ? "did you mean " + meant + "?" : ""});
  }
  settings.pxn = settings.pxn && version >= since::kPxn;
  settings.least_blocks = std::min(settings.least_blocks, settings.most_blocks);
  return settings;
}

}  // namespace railfab
