#include <fmt/core.h>

#include "analysis/study/cluster.h"
#include "front/app/evidence_input.h"
#include "front/app/request.h"
#include "front/report/adoption_report.h"
#include "front/report/messages.h"
#include "model/spec/spec_reader.h"
#include "system/os/descriptor.h"
#include "system/os/files.h"

namespace railfab {
namespace {

// Nothing is written that `design` would refuse.
void require_designable(const File& spec, const File& links, const Text& source) {
  if (links.path.empty() && std::ssize(spec.content) > kLargestYamlFile.count) {
    throw InputError(
        {"limit", source.where,
         fmt::format("with its link list the spec is over {}", to_text(kLargestYamlFile)),
         "give -o FILE, which puts the list in a file of its own"});
  }
  try {
    Warnings left_to_design;
    const Cluster cluster(
        read_spec({"adopted.yaml", spec.content}, {}, [&](const Text&, Bytes) { return links; }),
        left_to_design);
  } catch (const InputError& error) {
    throw InputError({"not_adoptable",
                      {source.value},
                      "these cables make no spec: " + error.diagnostic().cause,
                      "give only the output of the backend network's devices"});
  }
}

bool is_written_already(const File& file) {
  std::error_code absent;
  return fs::file_size(file.path, absent) == file.content.size() &&
         read_file(file.path, {std::ssize(file.content)}).content == file.content;
}

// The spec comes last, so that there is none without its list, and a rerun can finish a killed one.
void write_both_or_neither(const File& spec, const File& links) {
  std::error_code ignored;
  if (fs::exists(spec.path, ignored) || is_written_already(links)) {
    write_new_file(spec);
    return;
  }
  write_new_file(links);
  try {
    write_new_file(spec);
  } catch (...) {
    fs::remove(links.path, ignored);
    throw;
  }
}

std::string run_adoption(const Request& request, const Text& source, Warnings& warnings,
                         Progress& progress) {
  const auto output = request.find("--output");
  const fs::path spec_path = output && output->value != "-" ? output->value : "";
  const std::string name = spec_path.stem().string();
  const std::string links_name = spec_path.empty() ? "" : name + "-links.csv";
  const std::string links_path = (spec_path.parent_path() / links_name).string();

  const LoadedEvidence evidence = load_evidence({{source.value}}, progress);
  warn_of_reading(evidence, warnings);
  const Adoption adoption =
      adopt(evidence.documents, {source.value, name.empty() ? "adopted" : name, links_name});
  const File spec{spec_path.string(), adoption.spec};
  const File links{links_path, adoption.links};
  require_designable(spec, links, source);
  if (!spec_path.empty()) {
    write_both_or_neither(spec, links);
  }
  return format_adoption(adoption, spec.path, links.path, request.format);
}

}  // namespace

std::string run_init(const Request& request, Warnings& warnings, Progress& progress) {
  if (const auto source = request.find("--from")) {
    return run_adoption(request, *source, warnings, progress);
  }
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
