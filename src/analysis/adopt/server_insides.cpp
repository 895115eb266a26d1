// A server's GPUs and what joins them, from nvidia-smi's matrix or NCCL's XML.
#include <fmt/core.h>

#include "analysis/adopt/steps.h"
#include "analysis/evidence/log_line.h"

namespace railfab {
namespace {

/// 0 where the output does not tell.
struct Insides {
  int gpus = 0;
  /// The GPUs that NVLink joins to the first, with itself.
  int domain = 0;
  /// Of one GPU.
  int nvlinks = 0;
  int compute_capability = 0;
  int numa_nodes = 0;
  int gpus_per_pcie_switch = 0;
  int pcie_generation = 0;

  auto operator<=>(const Insides&) const = default;
};

void read_matrix(const GpuMatrix& matrix, Insides& insides) {
  std::set<std::string> numa_nodes;
  for (const MatrixGpu& gpu : matrix.gpus) {
    numa_nodes.insert(gpu.numa_nodes);
  }
  numa_nodes.erase("");
  numa_nodes.erase("N/A");
  const MatrixGpu& first = matrix.gpus.front();
  insides.gpus = static_cast<int>(std::max(matrix.gpus.size(), first.to_gpus.size()));
  insides.numa_nodes = static_cast<int>(numa_nodes.size());
  insides.domain = 1;
  int to_each = 0;
  int to_all = 0;
  for (const std::string& cell : first.to_gpus) {
    if (cell.starts_with("NV")) {
      ++insides.domain;
      to_all += to_each = static_cast<int>(whole_number_in(cell.substr(2)).value_or(0) % 100);
    }
  }
  // Through NVSwitches each pair shows all of a GPU's links. Without them it shows its own.
  insides.nvlinks = to_each >= 12 ? to_each : to_all;
  const auto is_near = [](const std::string& cell) { return cell == "PIX" || cell == "PXB"; };
  if (const auto nic = std::ranges::find_if(first.to_nics, is_near); nic != first.to_nics.end()) {
    const auto column = static_cast<std::size_t>(nic - first.to_nics.begin());
    insides.gpus_per_pcie_switch =
        static_cast<int>(std::ranges::count_if(matrix.gpus, [&](const MatrixGpu& gpu) {
          return column < gpu.to_nics.size() && is_near(gpu.to_nics[column]);
        }));
  }
}

void read_tree(const PciTree& tree, Insides& insides) {
  std::vector<const PciDevice*> gpus;
  std::set<int> numa_nodes;
  std::map<int, int> on_switch;
  for (const PciDevice& device : tree.devices) {
    if (device.role == PciRole::gpu) {
      gpus.push_back(&device);
      numa_nodes.insert(device.numa_node.value_or(0));
      int top = device.parent;
      while (top != PciDevice::kNoParent && tree.devices[top].parent != PciDevice::kNoParent) {
        top = tree.devices[top].parent;
      }
      insides.gpus_per_pcie_switch = std::max(insides.gpus_per_pcie_switch,
                                              top == PciDevice::kNoParent ? 1 : ++on_switch[top]);
    }
  }
  if (gpus.empty()) {
    return;
  }
  insides.gpus = static_cast<int>(gpus.size());
  insides.numa_nodes = static_cast<int>(numa_nodes.size());
  insides.nvlinks = gpus.front()->nvlinks;
  insides.compute_capability = gpus.front()->compute_capability;
  // PCIe 3 has 8 GT/s, and each generation doubles it.
  for (int generation = 3; gpus.front()->running && generation <= kNewestPcie; ++generation) {
    if (gpus.front()->running->gigatransfers >= (1 << generation)) {
      insides.pcie_generation = generation;
    }
  }
}

Insides insides_of(const Subject& subject) {
  Insides insides;
  for (const auto& tree : subject.all<PciTree>()) {
    if (tree.document->kind == "nccl-topo-xml") {
      Insides told;
      read_tree(*tree.body, told);
      // NCCL's dump has only the GPUs that its job used.
      insides = std::max(insides, told);
    }
  }
  for (const auto& matrix : subject.all<GpuMatrix>()) {
    if (!matrix->gpus.empty()) {
      read_matrix(*matrix.body, insides);
    }
  }
  return insides;
}

std::map<Insides, int> insides_votes(const Dossier& dossier, const OwnEvidence& own,
                                     const NameSet& servers) {
  std::map<Insides, int> votes;
  for (const std::string& server : servers) {
    if (const Subject* subject = own.of(server)) {
      ++votes[insides_of(*subject)];
    }
  }
  votes.erase(Insides{});
  // One file for all servers need not say whose it is.
  if (votes.empty()) {
    for (const auto& [name, subject] : dossier.subjects) {
      ++votes[insides_of(subject)];
    }
  }
  std::erase_if(votes, [](const auto& vote) { return vote.first.gpus == 0; });
  return votes;
}

SpecEntries scale_up_entries(const Insides& insides, Remarks& remarks) {
  // One way, by NVIDIA's data sheets: 25 GB/s a link up to Hopper, and 50 from Blackwell on.
  constexpr int kBlackwell = 100;
  constexpr int kHopper = 90;
  const int capability = insides.compute_capability;
  const int bandwidth = insides.nvlinks * (capability >= kBlackwell ? 50 : 25);
  if (insides.domain == 1 && insides.gpus > 1) {
    return {{"scale_up", "{gpus: 1}", "no NVLink joins them"}};
  }
  if (bandwidth == 0) {
    remarks.unseen.push_back({"scale_up", "No NVLink is listed, so an H100's is assumed"});
    return {};
  }
  const int domain =
      insides.domain > 0 && insides.gpus % insides.domain == 0 ? insides.domain : insides.gpus;
  SpecEntries entries{{"scale_up",
                       fmt::format("{{gpus: {}, bandwidth: {} GB/s}}", domain, bandwidth),
                       counted(insides.nvlinks, "NVLink") + " a GPU"}};
  if (capability >= kHopper) {
    entries.push_back({"gpu_generation", capability >= kBlackwell ? "blackwell" : "hopper",
                       fmt::format("compute capability {}", capability)});
  }
  remarks.unseen.push_back(
      {"server_model",
       fmt::format(
           "The servers' model, and any NVLink between servers, are not seen{}",
           capability == 0 ? "; an NVLink is taken as 25 GB/s, and Blackwell's has 50" : "")});
  return entries;
}

}  // namespace

SpecEntries server_insides(const Dossier& dossier, const OwnEvidence& own, const NameSet& servers,
                           int nics, Remarks& remarks) {
  constexpr int kUsualGpus = 8;
  const auto votes = insides_votes(dossier, own, servers);
  if (votes.empty()) {
    const int gpus = std::min(nics, kUsualGpus);
    remarks.unseen.push_back(
        {"server_insides",
         fmt::format(
             "There is no `nvidia-smi topo -m` and no XML of NCCL's, so a server is assumed "
             "to have {}, joined as H100s are",
             counted(gpus, "GPU"))});
    return {{"gpus", std::to_string(gpus), "ASSUMED from the NICs"}};
  }
  const Insides usual = commonest_of(votes);
  remarks.inferred.push_back(
      {"server_insides",
       fmt::format("A server has {}, by the topology of {}{}", counted(usual.gpus, "GPU"),
                   counted(votes.at(usual), "server"), votes.size() > 1 ? "; others differ" : "")});
  SpecEntries entries{{"gpus", std::to_string(usual.gpus), "seen"}};
  std::ranges::move(scale_up_entries(usual, remarks), std::back_inserter(entries));
  for (const auto& [key, value] : {std::pair("numa_nodes", usual.numa_nodes),
                                   std::pair("gpus_per_pcie_switch", usual.gpus_per_pcie_switch),
                                   std::pair("pcie_generation", usual.pcie_generation)}) {
    if (value > 0) {
      entries.push_back({key, std::to_string(value), "seen"});
    }
  }
  return entries;
}

}  // namespace railfab
