#include "front/app/inputs.h"
#include "front/app/outputs.h"
#include "front/report/expansion_report.h"

namespace railfab {

std::string run_expand(const Request& request, Warnings& warnings, Progress& progress) {
  const File old_file = load_spec_file(request.arguments[0]);
  // Standard input can be read only once.
  const File new_file = request.arguments[1] == request.arguments[0]
                            ? old_file
                            : load_spec_file(request.arguments[1]);
  Warnings about_the_old;
  const Cluster before(parse_spec(old_file, {}), about_the_old);
  const Cluster after(parse_spec(new_file, request.all("--set")), warnings);
  const Expansion expansion = plan_expansion(before, after, warnings, progress);
  if (request.find("--output")) {
    write_outputs(request, expansion_files(expansion), warnings, progress);
  }
  return format_expansion(expansion, request.format);
}

}  // namespace railfab
