#include "front/app/diagnosis.h"
#include "front/app/evidence_input.h"
#include "front/app/inputs.h"
#include "front/report/diagnosis_report.h"

namespace railfab {
namespace {

NicComplement parse_nics(const Text& text) {
  constexpr int kMostNics = 64;
  const auto parts =
      split(replace_all(replace_all(to_lower(text.value), "\u00d7", "x"), "*", "x"), 'x');
  // The speed keeps its case, since Gb/s and GB/s differ, and may be XDR.
  const auto mark = text.value.find_first_of("xX*\x97");
  if (parts.size() < 2 || parts.front().empty()) {
    throw InputError({.where = text.where,
                      .cause = in_quotes(text.value) + " is not a count of NICs and their speed",
                      .fix = "give each server's compute NICs, as in 8x400G"});
  }
  return {static_cast<int>(
              parse_integer({parts.front(), text.where}, "the count of NICs", {1, kMostNics})),
          parse_bit_rate({std::string(trim(text.value.substr(mark + 1))), text.where},
                         "the NICs' speed")};
}

CollectiveRun run_of_logs(const Request& request) {
  CollectiveRun run = collective_runs(request, {{.sizes = {Bytes{}}}}).front();
  run.sizes.clear();
  return run;
}

Dossier dossier_of(const LoadedEvidence& evidence, const std::string& name,
                   const Premises& premises, Warnings& warnings) {
  if (evidence.documents.empty()) {
    refuse_unrecognised(name, {.problems = evidence.problems});
  }
  warn_of_reading(evidence, warnings);
  const Cluster* cluster = premises.deployment != nullptr ? &premises.deployment->cluster : nullptr;
  return {evidence.documents, cluster != nullptr ? &cluster->spec : nullptr,
          cluster != nullptr ? &cluster->fabric : nullptr, premises.nics};
}

}  // namespace

std::string run_diagnose(const Request& request, Warnings& warnings, Progress& progress) {
  if (request.find("--before") || request.find("--after")) {
    return run_slowdown(request, warnings, progress);
  }
  Premises premises{.run = run_of_logs(request)};
  std::optional<Cluster> cluster;
  std::optional<Deployment> deployment;
  if (const auto path = request.find("--spec")) {
    refuse_beside(request, "--spec", {"--nics"});
    cluster.emplace(parse_spec(load_spec_file(path->value), request.all("--set")), warnings);
    premises.deployment =
        &deployment.emplace(*cluster, warnings, std::vector<Text>{}, DeployedPaths{});
  } else {
    premises.overrides = request.all("--set");
    if (const auto nics = request.find("--nics")) {
      premises.nics = parse_nics(*nics);
    }
  }
  const LoadedEvidence evidence = load_evidence({request.arguments}, progress);
  const Dossier dossier = dossier_of(evidence, request.arguments.front(), premises, warnings);
  Diagnosis diagnosis = diagnose(dossier, evidence.problems, premises, progress);
  quote_verbatim(diagnosis.findings);
  std::string output = format_diagnosis(diagnosis, dossier, evidence.files, request.format);
  if (std::ranges::count(diagnosis.findings, Severity::error, &Finding::severity) > 0) {
    throw Unsuccessful{std::move(output)};
  }
  return output;
}

std::string diagnose_in_memory(std::span<const File> files, const Cluster* cluster,
                               Warnings& warnings, Progress& progress) {
  Premises premises{.run = run_of_logs({})};
  std::optional<Deployment> deployment;
  if (cluster != nullptr) {
    Warnings about_the_spec;
    premises.deployment =
        &deployment.emplace(*cluster, about_the_spec, std::vector<Text>{}, DeployedPaths{});
  }
  const LoadedEvidence evidence = scan_evidence(files, progress);
  const Dossier dossier = dossier_of(evidence, files.front().path, premises, warnings);
  Diagnosis diagnosis = diagnose(dossier, evidence.problems, premises, progress);
  quote_verbatim(diagnosis.findings, files);
  return format_diagnosis(diagnosis, dossier, evidence.files, Format::json);
}

}  // namespace railfab
