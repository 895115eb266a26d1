#include "analysis/diagnose/file_names.h"

#include "analysis/evidence/log_line.h"

namespace railfab {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::count(words_of(list), word) > 0;
}

/// The last such word counts.
int phase_in(std::string_view name) {
  std::string spaced = to_lower(name);
  std::ranges::replace_if(spaced, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  int phase = 0;
  for (const std::string_view word : words_of(spaced)) {
    if (is_among(word, "before pre start begin")) {
      phase = -1;
    } else if (is_among(word, "after post end")) {
      phase = 1;
    }
  }
  return phase;
}

/// Between marks, but for the one in `mlx5_3`.
std::vector<std::string> name_parts(const std::string& path) {
  std::string spaced = replace_all(stem_of(path), "mlx5_", "mlx5/");
  std::ranges::replace_if(spaced, [](char c) { return c == '_' || c == '-' || c == '.'; }, ' ');
  spaced = replace_all(spaced, "/", "_");
  const auto words = words_of(spaced);
  return {words.begin(), words.end()};
}

std::string letters_of(const std::string& part) {
  return to_lower(part.substr(0, part.find_first_of(kDecimalDigits)));
}

bool names_port(const std::string& part) {
  return part.find_first_of(kDecimalDigits) != kNotFound &&
         is_among(letters_of(part),
                  "mlx eth ens enp eno ib ibp ibs rail nic rdma swp ethernet mt pciconf");
}

}  // namespace

std::pair<int, double> snapshot_time(const Origin& origin) {
  return {phase_in(origin.label("phase").empty() ? origin.where.file : origin.label("phase")),
          number_in(origin.label("time")).value_or(0)};
}

std::string folder_of(const std::string& path) {
  auto parts = split(path, '/');
  do {
    parts.pop_back();
  } while (!parts.empty() && phase_in(parts.back()) != 0);
  return parts.empty() || parts.back().starts_with('.') ? "" : parts.back();
}

std::string stem_of(const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  return name.substr(0, name.rfind('.'));
}

std::string host_in_file_name(const std::string& path) {
  constexpr std::string_view kNoHosts =
      "conf config db nv running startup "
      "bfd bgp bw c counter counters day devinfo dump ethtool frr gids hw ib ibdev ibstat ibv "
      "interfaces ip lat lldp lldpctl log lspci m mlnx mlxlink nccl neighbors numactl nvidia out "
      "output perfquery perftest pfc port qos queue rdma read route routes run s sample show smi "
      "snap snapshot sonic state stats summary t table test topo try tv v vv vvv write xml";
  std::string host;
  for (const std::string& part : name_parts(path)) {
    if (phase_in(part) == 0 && !names_port(part) && !is_among(letters_of(part), kNoHosts)) {
      host += (host.empty() ? "" : "-") + part;
    }
  }
  return letters_of(host).empty() || host.find_first_of(kDecimalDigits) == kNotFound ? "" : host;
}

std::string port_in_file_name(const std::string& path) {
  const auto parts = name_parts(path);
  const auto port = std::ranges::find_if(parts, names_port);
  return port == parts.end() ? "" : *port;
}

}  // namespace railfab
