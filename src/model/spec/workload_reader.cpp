#include "model/spec/workload_reader.h"

#include <fmt/format.h>

#include "model/spec/job_keys.h"
#include "model/spec/spec.h"

namespace railfab {
namespace {

constexpr int kWorkloadVersion = 1;

Keys timing_keys(JobSpec& job) {
  const auto read_name = [&job](const Field& field) {
    job.name = printable(field.text().value);
    if (job.name.empty()) {
      field.refuse("is empty", "give the job a name, or remove the line");
    }
  };
  const auto read_repeat = [&job](const Field& field) {
    job.repeat = canonical(field.text().value) == "auto"
                     ? std::nullopt
                     : std::optional(field.integer(1, kMostRepeats).value);
  };
  return {{.name = "name", .read = read_name},
          {.name = "kind", .read = [](const Field& /*field*/) {}},
          {.name = "start", .read = [&job](const Field& field) { job.start = job_time_in(field); }},
          {.name = "repeat", .read = read_repeat}};
}

Keys placement_keys(JobSpec& job, const Workload& earlier) {
  const auto count = [](std::optional<Located<int>>& target) {
    return [&target](const Field& field) { target = field.integer(1, kMostGpus); };
  };
  const auto read_servers_of = [&](const Field& field) {
    if (job.hosts || job.servers || job.order) {
      field.refuse("leaves nothing for hosts, servers or placement to choose",
                   "remove one of them");
    }
    if (earlier.empty()) {
      field.refuse("must name an earlier job, and this is the first", "list that job above");
    }
    job.servers_of = choose_index(field.text(), "the earlier job", names_in(earlier));
    if (std::holds_alternative<FlowsSpec>(earlier[*job.servers_of].work)) {
      field.refuse("names a flow file, which has no servers of its own", "use 'hosts'");
    }
  };
  return {{.name = "hosts", .read = [&job](const Field& field) { job.hosts = field.host_list(); }},
          {.name = "servers", .read = count(job.servers)},
          {.name = "placement", .read = [&job](const Field& field) { job.order = field.text(); }},
          {.name = "gpus_per_server", .read = count(job.gpus_per_server)},
          {.name = "servers_of", .read = read_servers_of}};
}

void require_job_keys(const YamlNode& node, const JobKind& kind) {
  for (const std::string& required : split(kind.required, ',')) {
    const auto names = split(required, '|');
    if (std::ranges::all_of(names, [&](const auto& name) { return node.find(name) == nullptr; })) {
      throw InputError(
          {"missing_key", node.where,
           fmt::format("this {} job has no '{}'", kind.name, fmt::join(names, "' or '")),
           "add it; docs/workloads.md lists the keys"});
    }
  }
}

// The nearest key to tp, pp and the like would be the wrong one.
void refuse_short_forms(const YamlNode& job) {
  for (const auto& parallelism : kParallelisms) {
    if (const YamlNode* entry = job.find(fmt::format("{}p", parallelism.name.front()))) {
      throw InputError({"unknown_key", entry->key.where,
                        "unknown key " + in_quotes(entry->key.value),
                        fmt::format("did you mean '{}_parallel'?", parallelism.name)});
    }
  }
}

JobSpec read_job(const Field& item, const Workload& earlier, const Loader& load) {
  const YamlNode* kind_node = item.node.find("kind");
  if (item.node.kind != YamlNode::Kind::map || kind_node == nullptr) {
    throw InputError({"missing_key", item.node.where, "this job has no 'kind'",
                      "start it with '- kind:' and " + alternatives(names_in(job_kinds()))});
  }
  const JobKind& kind = job_kinds()[choose_index(Field{*kind_node, "jobs.kind"}.text(),
                                                 "the kind of job", names_in(job_kinds()))];
  JobSpec job{.name = fmt::format("{}-{}", kind.name, earlier.size() + 1),
              .where = item.node.where,
              .kind = kind.name};
  refuse_short_forms(item.node);
  read_keys(item, timing_keys(job) + kind.keys(job, load) +
                      (kind.is_placed ? placement_keys(job, earlier) : Keys{}));
  require_job_keys(item.node, kind);
  const auto form_of = [](const JobSpec& other) { return canonical(other.name); };
  if (std::ranges::find(earlier, canonical(job.name), form_of) != earlier.end()) {
    throw InputError({.where = job.where,
                      .cause = "two jobs are named " + in_quotes(job.name),
                      .fix = "give each its own name"});
  }
  return job;
}

}  // namespace

Workload read_workload(const File& file, const Loader& load) {
  const YamlNode root = parse_yaml(file);
  Workload jobs;
  const auto read_version = [](const Field& field) {
    if (field.integer(1, INT32_MAX).value != kWorkloadVersion) {
      field.refuse(fmt::format("is {}, and this railfab reads version {}", field.node.text,
                               kWorkloadVersion),
                   "use a newer railfab");
    }
  };
  const auto read_jobs = [&](const Field& field) {
    if (field.node.children.size() > kMostJobs) {
      field.refuse(fmt::format("lists over {} jobs", kMostJobs), "list fewer");
    }
    for (const Field& item : field.items()) {
      jobs.push_back(read_job(item, jobs, load));
    }
  };
  // A later version may have other keys.
  if (const auto* version = root.find("version")) {
    read_version({*version, "version"});
  }
  if (root.kind != YamlNode::Kind::map || root.find("jobs") == nullptr ||
      root.find("jobs")->kind == YamlNode::Kind::null) {
    throw InputError(
        {"missing_key",
         {file.path, 1},
         "the workload has no 'jobs'",
         "write it like 'jobs: [{kind: collective, collective: all_reduce, size: 1G}]'"});
  }
  read_keys({root, ""},
            {{.name = "version", .read = read_version}, {.name = "jobs", .read = read_jobs}});
  return jobs;
}

}  // namespace railfab
