#include "front/cli/commands.h"

namespace railfab {
namespace {

using Flags = std::vector<Flag>;

Flags joined(std::initializer_list<Flags> groups) {
  Flags all;
  for (const Flags& group : groups) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

}  // namespace

std::vector<CommandLine> command_lines() {
  const Argument spec{"SPEC", "A YAML spec, or - for standard input"};
  const Flags set{{"--set", "KEY=VALUE", "Override a spec key, as in backend.oversubscription=3:1",
                   Flag::Use::repeatable}};
  const Flags trials{
      {"--seed", "N", "Decides the source ports (default: 1)"},
      {"--trials", "N", "Launches to average (default: up to 32; 1 for --flows)"},
      {"--threads", "N", "Default: all cores. Results do not depend on it"},
  };
  const Flags workload{
      {"--collective", "NAME", "all_reduce, all_gather, reduce_scatter or alltoall"},
      {"--size", "SIZE", "One size, or a doubling range such as 8:8G (default: 8G)"},
      {"--hosts", "LIST", "The servers to run on, in order, as in gpu[001-016] (default: all)"},
      {"--flows", "FILE",
       "CSV of src,dst,bytes[,start_us] with GPU ranks, in place of a collective"},
      {"--algorithm", "NAME", "auto or ring"},
      {"--protocol", "NAME", "auto, ll, ll128 or simple"},
      {"--qps", "N", "Queue pairs for each connection"},
      {"--pxn", "on|off", "off is NCCL_PXN_DISABLE=1"},
      {"--env", "NAME=VALUE", "One of NCCL's variables", Flag::Use::repeatable},
      {"--lb", "NAME", "ecmp, spray, adaptive, srv6 or srv6-spray"},
      {"--engine", "NAME", "flow"},
  };
  return {
      {"init",
       "Write a commented starter spec",
       run_init,
       {},
       {{"-o,--output", "FILE", "A new file (default: standard output)"}}},
      {"build",
       "The main job: design, prediction, configs and report",
       run_build,
       {spec},
       joined({{{"-o,--output", "DIR", "The folder for the results", Flag::Use::required}},
               set,
               trials})},
      {"design",
       "Size the fabric",
       run_design,
       {spec},
       joined({{{"-o,--output", "DIR", "Also write the design and its lists here"}}, set})},
      {"simulate",
       "Predict a collective or a set of flows",
       run_simulate,
       {spec},
       joined({workload, set, trials})},
      {"compare",
       "Designs or settings side by side; for one spec, the four steps from fat-tree to spraying",
       run_compare,
       {{"SPEC", "One or more specs", true}},
       joined({{{"--vary", "KEY=A,B", "A spec key, or lb, qps or pxn, and its values",
                 Flag::Use::repeatable}},
               workload,
               set,
               trials})},
  };
}

}  // namespace railfab
