#include "front/cli/shared_flags.h"

namespace railfab {

std::vector<CommandLine> command_lines() {
  const SharedFlags shared;
  std::vector<CommandLine> lines;
  for (const auto group : {design_lines, serve_lines, steering_lines, config_lines, lab_lines,
                           collect_lines, evidence_lines, tool_lines}) {
    std::ranges::move(group(shared), std::back_inserter(lines));
  }
  return lines;
}

}  // namespace railfab
