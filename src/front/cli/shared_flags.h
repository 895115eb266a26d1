// The flags that several commands take, so that each has one name and one help text.
#pragma once
#include <algorithm>

#include "front/cli/commands.h"

namespace railfab {

using Flags = std::vector<Flag>;

struct SharedFlags {
  Argument spec{"SPEC", "A YAML spec, or - for standard input"};
  Flags set{{"--set", "KEY=VALUE", "Override a spec key, as in backend.oversubscription=3:1",
             Flag::Use::repeatable}};
  Flags trials{
      {"--seed", "N", "Decides the source ports (default: 1)"},
      {"--trials", "N", "Launches to average (default: up to 32; 1 for --flows and for packets)"},
      {"--threads", "N", "Default: all cores. Results do not depend on it"},
  };
  Flags workload{
      {"--collective", "NAME",
       "all_reduce, all_gather, reduce_scatter, alltoall, broadcast, reduce or sendrecv"},
      {"--size", "SIZE",
       "One size, or a doubling range such as 8:8G (default: 8G; for packets 64M)"},
      {"--hosts", "LIST", "The servers to run on, in order, as in gpu[001-016] (default: all)"},
      {"--servers", "N", "How many of those servers to use (default: all)"},
      {"--placement", "NAME",
       "in-order (default), or scattered: servers at random, in a random order"},
      {"--gpus-per-server", "N", "Use only the first N GPUs of each server (default: all)"},
      {"--flows", "FILE",
       "CSV of src,dst,bytes[,start_us] with GPU ranks, in place of a collective"},
      {"--algorithm", "NAME",
       "auto (default), ring, tree, nvls, nvls_tree, collnet_direct, collnet_chain or pat"},
      {"--protocol", "NAME", "auto (default), ll, ll128 or simple"},
      {"--qps", "N", "Queue pairs for each connection"},
      {"--pxn", "on|off", "off is NCCL_PXN_DISABLE=1"},
      {"--env", "NAME=VALUE", "One of NCCL's variables", Flag::Use::repeatable},
      {"--env-file", "FILE",
       "NCCL's variables, from nccl.conf, a shell script or the output of env; --env overrides it"},
      {"--lb", "NAME",
       "ecmp, weighted, pinned, flowlet, adaptive, spray, nic-spray, srv6, srv6-spray or "
       "scheduled"},
      {"--engine", "NAME", "flow (default), or packet"},
  };
  Flags packets{
      {"--transport", "NAME",
       "Packets: roce, roce-sr, ooo, uet or ib (default: the spec's, or what suits --lb)"},
      {"--cc", "NAME", "Packets: dcqcn, nscc, rccc or none (default: what suits the transport)"},
      {"--entropy", "NAME", "Packets: how a NIC sprays, blind or adaptive"},
      {"--flowlet-gap", "TIME", "Packets: the idle time that starts a flowlet (default: 256us)"},
      {"--flap", "NAME=CYCLE", "Packets: down for the first half of each cycle, as in 400us@0-2ms",
       Flag::Use::repeatable},
      {"--corrupt", "NAME=0.1%", "Packets: lose this share of them on those links",
       Flag::Use::repeatable},
      {"--stall", "NAME", "Packets: a server's NICs, or one server:port, pause for ever",
       Flag::Use::repeatable},
      {"--detection-delay", "TIME",
       "Packets: until a link's ends know that it is down (default: 100us)"},
      {"--rerouting-delay", "TIME", "Packets: from then until all routes do (default: 1ms)"},
  };
  Flags jobs{{"--workload", "FILE", "Jobs in YAML: training, experts, checkpoints, KV caches"}};
  Flags faults{
      {"--fail", "[KIND=]NAME",
       "Take down a device, a device:port, or a rack, rail, plane and so on. For packets, every "
       "fault takes @START or @START-END",
       Flag::Use::repeatable},
      {"--slow", "NAME=50%",
       "Run a device's links, or one device:port, at this share of their speed",
       Flag::Use::repeatable},
  };
  Flags headend{{"--headend", "NAME",
                 "What puts packets on planned paths: nic, leaf, or none for pinned IP routes "
                 "(default: the spec's, or nic)"}};
  Flags drain{{"--drain", "SWITCHES", "Keep traffic off these, as in spine03 or spine[01-04]",
               Flag::Use::repeatable}};
};

inline Flags joined(std::initializer_list<Flags> groups) {
  Flags all;
  for (const Flags& group : groups) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

inline Flags without(Flags flags, std::initializer_list<std::string_view> names) {
  std::erase_if(flags, [&](const Flag& flag) { return std::ranges::count(names, flag.names) > 0; });
  return flags;
}

/// `railfab --help` lists the commands in this order.
std::vector<CommandLine> design_lines(const SharedFlags& shared);
std::vector<CommandLine> steering_lines(const SharedFlags& shared);
std::vector<CommandLine> config_lines(const SharedFlags& shared);
std::vector<CommandLine> lab_lines(const SharedFlags& shared);
std::vector<CommandLine> evidence_lines(const SharedFlags& shared);
std::vector<CommandLine> collect_lines(const SharedFlags& shared);
std::vector<CommandLine> serve_lines(const SharedFlags& shared);
std::vector<CommandLine> tool_lines(const SharedFlags& shared);

}  // namespace railfab
