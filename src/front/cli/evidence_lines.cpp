#include "front/cli/shared_flags.h"

namespace railfab {

std::vector<CommandLine> evidence_lines(const SharedFlags& shared) {
  return {
      {"parse",
       "Recognise and read the output of tests, and of host, NIC and switch tools",
       run_parse,
       {{"FILE", "Saved or pasted output, or - for standard input", true}},
       {}},
      {"diagnose",
       "Say what is wrong with a real cluster, where, and how to fix it",
       run_diagnose,
       {{"PATH",
         "A file of tools' output, a folder of them, or - for standard input. With --before: "
         "Prometheus's URL or saved replies, and sacct's output",
         true}},
       {{"--spec", "SPEC", "What the cluster should be"},
        {"--before", "TIME", "Find out why it slowed: a time when all was well, as in now-7d"},
        {"--after", "TIME", "A time when it was slow, as in 2026-03-03T14:00Z (default: now)"},
        {"--timeout", "SECONDS", "For each query to Prometheus (default: 120)"},
        {"--nics", "NxSPEED", "Without a spec: each server's compute NICs, as in 8x400G"},
        {"--collective", "NAME",
         "For a log that does not name its collective; with --before, the one to simulate"},
        {"--servers", "N", "For a log that does not list its ranks"},
        {"--gpus-per-server", "N", "Likewise (default: all)"},
        {"--set", "KEY=VALUE", "Override a spec key; without a spec, as in servers.model=dgx-a100",
         Flag::Use::repeatable}}},
      {"commission",
       "Run the six gates of acceptance on a real cluster's evidence",
       run_commission,
       {shared.spec, {"DIR", "The evidence, as the scripts of `railfab collect` leave it"}},
       joined(
           {{{"-o,--output", "DIR", "Write the report as HTML, JSON and JUnit XML to this folder"},
             {"--history", "FILE",
              "Keep this run in an SQLite file, and compare it with the baseline there"},
             {"--baseline", "", "Make this run the baseline of later ones"}},
            shared.set})},
  };
}

}  // namespace railfab
