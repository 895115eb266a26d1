#include "front/cli/shared_flags.h"

namespace railfab {

std::vector<CommandLine> config_lines(const SharedFlags& shared) {
  return {
      {"render",
       "Write configs for switches and hosts, and exports for other tools",
       run_render,
       {shared.spec},
       joined(
           {{{"-o,--output", "DIR", "The folder for the files", Flag::Use::required},
             {"--target", "NAME",
              "frr, qos, sonic, cumulus, opensm, hosts, dhcp, containerlab, netbox, slurm, "
              "graphviz or "
              "prometheus (default: those that the spec's devices run)",
              Flag::Use::repeatable},
             {"--since", "OLD",
              "Also write the patches that lead from this spec, or this earlier output folder"},
             {"--drain", "SWITCHES", "Take these out of service for maintenance, as in spine03",
              Flag::Use::repeatable},
             {"--state", "FILE", "Install the paths of the jobs that `railfab jobs` has admitted"}},
            without(shared.workload, {"--lb", "--engine"}),
            shared.jobs,
            shared.headend,
            shared.set})},
  };
}

}  // namespace railfab
