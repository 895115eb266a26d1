// Each target feeds bytes to a reader and, where that is cheap, on to what uses the result. The
// unit tests and libFuzzer (tests/fuzz/run) both go through the table at the end.
#pragma once
#include "analysis/adopt/adoption.h"
#include "analysis/change/change_plan.h"
#include "analysis/evidence/packet.h"
#include "analysis/evidence/scanner.h"
#include "analysis/study/packet_trials.h"
#include "analysis/study/timed_faults.h"
#include "analysis/study/workload_prediction.h"
#include "core/host_list.h"
#include "field/site.h"
#include "front/report/diagnosis_report.h"
#include "front/report/documents_report.h"
#include "front/report/slowdown_report.h"
#include "fuzz/samples.h"
#include "model/spec/env_file.h"
#include "model/spec/prices.h"
#include "model/spec/spec_reader.h"
#include "model/spec/study_reader.h"
#include "model/spec/workload_reader.h"
#include "plan/addressing/inventory.h"
#include "plan/config/configs.h"
#include "plan/config/opensm_guids.h"
#include "series/writers.h"
#include "system/os/manifest.h"

namespace railfab::fuzz {

/// Whether the action took its input. Throws unless it did, or refused with a cause and a fix.
template <class Action>
bool is_accepted(Action action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    const Diagnostic& what = error.diagnostic();
    if (what.cause.empty() || what.fix.empty() || error.exit_code() > ExitCode::bad_input) {
      throw std::logic_error("an error lacks its cause or fix, or blames the machine: " +
                             what.cause);
    }
    return false;
  }
}

struct Run {
  File file;
  Warnings warnings;
  Progress progress;
};

inline std::string small_spec(std::string_view backend = "") {
  return fmt::format(
      "servers: {{count: 4, gpus: 2, nics: 2}}\n"
      "backend: {{switch: {{ports: 8, speed: 400G}}, tiers: 2, servers_per_leaf: 2, {}}}\n"
      "acceptance: {{soak: 10min}}\n",
      backend);
}

inline const field::Site& ethernet_site() {
  static const field::Site kSite(1, small_spec());
  return kSite;
}

inline const field::Site& infiniband_site() {
  static const field::Site kSite(1, small_spec("technology: infiniband"));
  return kSite;
}

inline void design_if_small(Spec spec, Run& run) {
  constexpr std::int64_t kMostDesigned = 2048;
  constexpr std::size_t kMostRenderedLinks = 64;
  if (std::int64_t{spec.servers.max_count.value} * spec.servers.gpus.value > kMostDesigned) {
    return;
  }
  spec.backend.most_links = kMostDesigned;
  for (NetworkSpec& network : spec.side_networks) {
    network.most_links = kMostDesigned;
  }
  const Cluster cluster(std::move(spec), run.warnings);
  if (cluster.fabric.links.size() <= kMostRenderedLinks) {
    const Deployment deployment(cluster, run.warnings, {}, DeployedPaths{});
    render_what_fits(deployment.plans(), run.warnings, run.progress);
  }
}

inline void feed_spec(Run& run) { design_if_small(read_spec(run.file, {}, example_named), run); }

inline void feed_spec_that_names_it(const std::string& spec, Run& run) {
  design_if_small(read_spec({"spec.yaml", spec}, {}, [&](const Text&, Bytes) { return run.file; }),
                  run);
}

inline void feed_catalog(Run& run) { feed_spec_that_names_it(small_spec() + "catalog: it", run); }

inline Samples catalog_samples() {
  Samples samples;
  for (const std::string kind : {"servers", "nics", "switches", "media", "presets"}) {
    const std::string path = "catalog/" + kind + ".yaml";
    samples.push_back(kind + ":\n " + replace_all(samples_like({path.c_str()})[0], "\n", "\n "));
  }
  return samples;
}

inline void feed_link_list(Run& run) {
  feed_spec_that_names_it("servers: {count: 8, gpus: 2}\nbackend: {topology: custom, links: it}",
                          run);
}

inline std::vector<Text> lines_as_flags(const Run& run) {
  std::vector<Text> flags;
  for (std::string& line : split(run.file.content, '\n')) {
    flags.push_back({std::move(line), {"--flag"}});
  }
  return flags;
}

inline void feed_overrides(Run& run) {
  design_if_small(read_spec({"spec.yaml", small_spec()}, lines_as_flags(run), example_named), run);
}

inline void feed_faults(Run& run) {
  const auto flags = lines_as_flags(run);
  bool is_any = false;
  for (const auto kind : {&FaultFlags::failed, &FaultFlags::slowed, &FaultFlags::corrupting,
                          &FaultFlags::flapping, &FaultFlags::stalled}) {
    FaultFlags faults;
    faults.*kind = flags;
    RunOptions options{.packets = std::make_shared<PacketRun>()};
    is_any |= is_accepted([&] { apply_faults(ethernet_site().cluster, faults, options); });
  }
  if (!is_any) {
    read_faults(ethernet_site().cluster, flags);
  }
}

inline void feed_values(Run& run) {
  const Text text{run.file.content, {"--flag"}};
  is_accepted([&] { parse_integer(text, "it", {0, std::int64_t{1} << 53}); });
  is_accepted([&] { to_text(parse_bit_rate(text, "it")); });
  is_accepted([&] { to_text(parse_size(text, "it")); });
  is_accepted([&] { to_text(parse_ratio(text, "it")); });
  is_accepted([&] { parse_price(text, "it"); });
  is_accepted([&] { to_text(parse_instant(text, "it", Instant{Seconds{field::kStartTime}})); });
  if (const auto prefix = parse_ipv4_prefix(text.value)) {
    to_text(masked(*prefix));
  }
  if (const auto prefix = parse_ipv6_prefix(text.value)) {
    to_text(masked(*prefix));
  }
}

inline void feed_workload(Run& run) {
  const Workload jobs = read_workload(run.file, example_named);
  predict_workload(ethernet_site().cluster, jobs, {}, {.trials = 1, .threads = 1}, run.warnings,
                   run.progress);
}

inline Samples workload_samples() {
  Samples samples = samples_like({"examples/workloads/*.yaml"});
  // These fit the small cluster.
  for (const char* job :
       {"collective, collective: alltoall, size: 1G, start: 1ms, repeat: 2, late: {rank: 5, by: "
        "2ms}",
        "training, model: llama-3-70b, sequence: 2048, batch: 64, tensor_parallel: 2, "
        "pipeline_parallel: 2, interleave: 5, sharding: full",
        "experts, model: deepseek-v3, tokens: 4096, servers: 4, skew: 2",
        "kv-cache, model: llama-3-70b, prefill_servers: 2, prompt: 8192"}) {
    samples.push_back(fmt::format("jobs:\n- {{kind: {}}}\n", job));
  }
  return samples;
}

inline void feed_study(Run& run) {
  const StudyGrid grid = read_study(run.file, {});
  grid.labels_of(grid.points() - 1);
  read_spec({"spec.yaml", small_spec()}, spec_overrides(grid.settings_of(grid.points() - 1)),
            example_named);
}

inline void feed_flows(Run& run) {
  static Warnings ignored;
  static const Cluster kCluster(
      read_spec(files_like({"examples/four-networks.yaml"})[0], {}, example_named), ignored);
  read_flows(run.file, kCluster.fabric, run.warnings);
}

inline void feed_prices(Run& run) {
  Supplies supplies;
  read_price_list(run.file, supplies);
}

inline void feed_inventory(Run& run) {
  InventorySpec inventory = ethernet_site().cluster.spec.inventory;
  inventory.list = run.file;
  read_inventory(inventory, ethernet_site().fabric, run.warnings);
}

inline void feed_guids(Run& run) { Guids(infiniband_site().fabric, run.file, run.warnings).csv(); }

inline Samples guid_samples() {
  Warnings ignored;
  return {replace_all(Guids(infiniband_site().fabric, {}, ignored).csv(), "made-up", "listed")};
}

inline void feed_env(Run& run) {
  const RunOptions options{.env = read_env_file(run.file, run.warnings), .trials = 1, .threads = 1};
  static const Workload kJobs = read_workload(
      {"jobs.yaml", "jobs: [{kind: collective, collective: all_reduce, size: 1G}]"}, {});
  predict_workload(ethernet_site().cluster, kJobs, {}, options, run.warnings, run.progress);
}

inline void feed_outputs(Run& run) {
  const ScannedFile scanned = scan_file(run.file);
  for (const Format format : {Format::json, Format::text}) {
    DocumentsReport report(format);
    for (const Document& document : scanned.documents) {
      report.add(document);
    }
    std::move(report).finish(scanned.problems);
  }
  is_accepted([&] { read_json_documents(run.file); });
  read_nccl_tests(run.file);
}

inline Samples output_samples() { return samples_like({"tests/analysis/evidence/outputs/*"}); }

inline void diagnose_on(const field::Site* site, Run& run) {
  const ScannedFile scanned = scan_file(run.file);
  is_accepted([&] { adopt(scanned.documents, {"evidence", "adopted", "links.csv"}); });
  const Dossier dossier(scanned.documents, site ? &site->cluster.spec : nullptr,
                        site ? &site->fabric : nullptr, {});
  const Diagnosis diagnosis =
      diagnose(dossier, scanned.problems, {site ? &site->deployment : nullptr}, run.progress);
  format_diagnosis(diagnosis, dossier, {}, Format::json);
}

inline Samples evidence_samples(const field::Site& site) {
  Samples samples;
  field::gather_evidence(site, [&](File file) { samples.push_back(std::move(file.content)); });
  return samples;
}

inline const series::Case& service_case() {
  static const series::Case kCase({.gpus = 2});
  return kCase;
}

/// One of `replies` and `jobs` is the input.
inline void explain_history(const File& replies, const File& jobs, Run& run) {
  const series::Case& source = service_case();
  static Warnings ignored;
  static const Cluster kCluster(read_spec({"spec.yaml", source.spec}, {}), ignored);
  static const ExportedNames kNames(&kCluster);
  const Timeline timeline(Instant{std::chrono::seconds{source.before}},
                          Instant{std::chrono::seconds{source.after}}, 1);
  Recorder recorder(kNames, timeline);
  read_prometheus_replies(replies, [&](const TimeSeries& each) { recorder.add(each, "it"); });
  const std::array collectives{&collective_named({"all_reduce"})};
  const SlowdownDiagnosis diagnosis = explain_slowdown(
      {&kCluster, kNames, timeline, std::move(recorder).finish(run.warnings), read_sacct(jobs)},
      collectives, run.warnings, run.progress);
  format_slowdown(diagnosis, {timeline}, Format::json);
}

inline Samples reply_samples() {
  Samples samples;
  for (const SignalRow& row : signal_rows()) {
    std::ostringstream reply;
    series::write_range_reply(service_case(), row.value, reply);
    samples.push_back(reply.str());
  }
  return samples;
}

struct Render {
  explicit Render(std::string_view backend)
      : site(1, small_spec(backend)),
        files(render_what_fits(site.deployment.plans(), site.warnings, progress)) {}

  Progress progress;
  field::Site site;
  std::vector<File> files;
};

inline const std::array<Render, 3>& renders() {
  static const std::array kRenders{Render("overlay: evpn"), Render("os: sonic"),
                                   Render("os: cumulus")};
  return kRenders;
}

/// The first line says which file of which render the rest replaces, for `render --since`.
inline void feed_rendered_file(Run& run) {
  const std::string& text = run.file.content;
  const std::size_t end = std::min(text.find('\n'), text.size());
  const Render& render = renders()[static_cast<unsigned char>(text[0]) % renders().size()];
  EarlierRender earlier{"old", render.files};
  for (File& file : earlier.files) {
    if (end > 0 && file.path == text.substr(1, end - 1)) {
      file.content = text.substr(std::min(end + 1, text.size()));
      patch_files(plan_change(earlier, render.files, render.site.deployment.plans(), "spec.yaml",
                              run.warnings, run.progress));
    }
  }
}

inline Samples rendered_samples() {
  Samples samples;
  for (std::size_t index = 0; index < renders().size(); ++index) {
    for (const File& file : renders()[index].files) {
      if (is_patched_file(file.path) &&
          (file.path.starts_with("leaf01/") || file.path.starts_with("gpu001/"))) {
        samples.push_back(fmt::format("{}{}\n{}", index, file.path, file.content));
      }
    }
  }
  return samples;
}

inline Samples packet_samples() {
  // RoCE from 10.0.0.1 to 10.0.0.9, bare and behind an SRv6 header.
  const std::string roce = big_endian(0x456a0020'00000000, 8) + big_endian(0x40110000'0a000001, 8) +
                           big_endian(0x0a000009'c00012b7, 8) + big_endian(0x000c0000'01020304, 8);
  return {roce, big_endian(0x62800000'00382b40, 8) + std::string(32, '\xfc') +
                    big_endian(0x04020401'00000000, 8) + std::string(16, '\xfc') + roce};
}

struct Target {
  std::string_view name;
  void (*feed)(Run& run);
  Samples (*samples)();
  /// Of the quick run among the unit tests; fewer where each costs more.
  int quick_mutations;

  bool accepts(std::string bytes) const {
    Run run{{"input", std::move(bytes)}};
    return is_accepted([&] { feed(run); });
  }
};

constexpr auto kTargets = std::to_array<Target>({
    {"spec", feed_spec, [] { return samples_like({"examples/*.yaml", "examples/packets/*.yaml"}); },
     100},
    {"overrides", feed_overrides,
     [] {
       return Samples{"backend.oversubscription=3:1\nservers.names=gpu[01-04]",
                      "backend.switch.ports=16\nbackend.os=sonic\nsite={rack_kw: 35}",
                      "tenants=[{name: a, servers: 'gpu001,gpu002'}]\nbackend.overlay=srv6"};
     },
     40},
    {"catalog", feed_catalog, catalog_samples, 20},
    {"links", feed_link_list, [] { return samples_like({"examples/custom-links.csv"}); }, 60},
    {"workload", feed_workload, workload_samples, 100},
    {"study", feed_study, [] { return samples_like({"examples/studies/*.yaml"}); }, 200},
    {"flows", feed_flows,
     [] { return samples_like({"examples/flows.csv", "examples/c[hl]*.csv"}); }, 300},
    {"prices", feed_prices, [] { return samples_like({"examples/prices.csv"}); }, 200},
    {"inventory", feed_inventory, [] { return samples_like({"examples/inventory.csv"}); }, 200},
    {"guids", feed_guids, guid_samples, 200},
    {"env", feed_env,
     [] {
       return Samples{
           "# tuned\nexport NCCL_IB_QPS_PER_CONNECTION='4' NCCL_PROTO=^LL\nunset NCCL_PROTO\n",
           "srun "
           "--export=ALL,NCCL_MIN_CTAS=8,NCCL_BUFFSIZE=4194304\nNCCL_ALGO=ring;allreduce:tree\n"};
     },
     100},
    {"hosts", [](Run& run) { expand_host_list({run.file.content}, 1000); },
     [] {
       return Samples{"gpu[001-004,009],r[1-2]n[1-8]", "a slots=8 # b\nc{1..3}\n", "['a', 'b']"};
     },
     500},
    {"values", feed_values,
     [] {
       return Samples{"4,096",      "1.5 GiB",      "400 Gb/s",
                      "3:1",        "$1.250,50",    "now-2d",
                      "10.0.0.0/8", "fc00::1:0/64", "2026-03-03T14:00:00.5+01:00"};
     },
     500},
    {"faults", feed_faults,
     [] {
       return Samples{"leaf01@10us", "spine01:swp1=50%@1ms", "server=gpu002\ngpu=gpu001:0",
                      "rail=1", "leaf02=400us"};
     },
     100},
    {"outputs", feed_outputs, output_samples, 200},
    {"diagnosis", [](Run& run) { diagnose_on(nullptr, run); }, output_samples, 100},
    {"ethernet", [](Run& run) { diagnose_on(&ethernet_site(), run); },
     [] { return evidence_samples(ethernet_site()); }, 50},
    {"infiniband", [](Run& run) { diagnose_on(&infiniband_site(), run); },
     [] { return evidence_samples(infiniband_site()); }, 50},
    {"prometheus",
     [](Run& run) { explain_history(run.file, {"sacct.txt", service_case().sacct}, run); },
     reply_samples, 50},
    {"sacct", [](Run& run) { explain_history({"reply.json", "[]"}, run.file, run); },
     [] {
       return Samples{service_case().sacct,
                      "JobID      Start  Elapsed   NodeList\n----- ---------- -------- ----------\n"
                      "7     1772409600 01:00:00 gpu[001-2]\n"};
     },
     100},
    {"rendered", feed_rendered_file, rendered_samples, 30},
    {"manifest", [](Run& run) { to_text(parse_manifest(run.file)); },
     [] { return Samples{std::string(64, 'a') + "  leaf01/frr.conf\n"}; }, 200},
    {"packet", [](Run& run) { parse_udp_packet(run.file.content); }, packet_samples, 500},
});

}  // namespace railfab::fuzz
