#include "front/cli/shared_flags.h"
#include "front/serve/serve.h"

namespace railfab {

std::vector<CommandLine> serve_lines(const SharedFlags& shared) {
  return {
      {"serve",
       "Explore a spec in a browser: edit it, fail its parts and see the results follow",
       run_serve,
       {shared.spec},
       joined({{{"--port", "N", "On 127.0.0.1 (default: 8470); 0 picks a free one"}}, shared.set})},
  };
}

}  // namespace railfab
