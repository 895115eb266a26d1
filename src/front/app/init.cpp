#include "front/app/request.h"
#include "front/report/messages.h"
#include "model/spec/spec_reader.h"
#include "system/os/files.h"

namespace railfab {

std::string run_init(const Request& request, Warnings& /*warnings*/, Progress& /*progress*/) {
  const bool json = request.format == Format::json;
  const auto output = request.find("--output");
  if (!output || output->value == "-") {
    return json ? text_document("spec", starter_spec()) : starter_spec();
  }
  write_new_file({output->value, starter_spec()});
  const std::string shown = printable(output->value);
  return json ? text_document("output", output->value)
              : "Wrote " + shown + ". Edit it, then run: railfab build " + shown + " -o out\n";
}

}  // namespace railfab
