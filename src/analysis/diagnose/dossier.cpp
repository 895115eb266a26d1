#include "analysis/diagnose/dossier.h"

#include "analysis/diagnose/file_names.h"
#include "analysis/evidence/log_line.h"
#include "core/short_names.h"

namespace railfab {
namespace {

/// Those that speak of a job or a whole fabric have no one subject.
bool has_subject(const Document& document) {
  const auto& body = document.body;
  return !std::holds_alternative<NcclTestsRun>(body) && !std::holds_alternative<NcclLog>(body) &&
         !std::holds_alternative<RunSummary>(body) && !std::holds_alternative<Heartbeats>(body) &&
         !std::holds_alternative<IbTopology>(body);
}

bool is_one_per_host(const Document& document) {
  constexpr auto kKinds = std::to_array<std::string_view>(
      {"ibstat", "ibv_devinfo", "ibdev2netdev", "show_gids", "lspci-vv", "lspci-tv", "numactl",
       "nccl-topo-xml", "nvidia-smi-topo", "lldp", "frr-bgp-summary", "sonic-bgp-summary",
       "frr-config", "sonic-config", "nvue-config"});
  return std::ranges::find(kKinds, document.kind) != kKinds.end();
}

/// Not what every switch of a make is called until somebody names it, nor a launcher's task.
bool is_own_name(const std::string& host) {
  return !host.empty() && !host.starts_with("task ") && host != "sonic" && host != "cumulus" &&
         host != "switch" && host != "localhost";
}

/// Whether two files give what one host has only one of.
bool mixes_hosts(const std::vector<const Document*>& documents) {
  std::map<std::pair<std::string_view, int>, std::string_view> files;
  for (const Document* document : documents) {
    if (is_one_per_host(*document)) {
      const std::string& file = document->origin.where.file;
      if (files.try_emplace({document->kind, snapshot_time(document->origin).first}, file)
              .first->second != file) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

std::string KnownPort::title() const {
  const std::string& own = facts.device.empty() ? facts.interface : facts.device;
  return own.empty() || name.starts_with(own) ? name : name + " (" + own + ")";
}

const KnownPort* Subject::port(std::string_view any_name, int number) const {
  const auto lid =
      any_name.starts_with("lid ") ? whole_number_in(any_name.substr(4)) : std::nullopt;
  const auto found = std::ranges::find_if(ports, [&](const KnownPort& known) {
    const NicPort& facts = known.facts;
    return facts.interface == any_name || facts.pci_address == any_name ||
           (facts.device == any_name && (number == 0 || facts.port == number)) ||
           (lid && facts.lid == *lid);
  });
  return any_name.empty() || found == ports.end() ? nullptr : &*found;
}

std::vector<const KnownPort*> Subject::compute_ports() const {
  std::vector<const KnownPort*> found;
  for (const KnownPort& known : ports) {
    if (known.is_compute) {
      found.push_back(&known);
    }
  }
  return found;
}

std::optional<QuotedFact> Subject::fact(std::string_view fact_name) const {
  std::optional<QuotedFact> latest;
  for (const auto& exhibit : all<HostFacts>()) {
    for (const HostFact& each : exhibit->facts) {
      if (each.name == fact_name && each.device.empty()) {
        latest = {each.value, exhibit.quote(each.source)};
      }
    }
  }
  return latest;
}

Dossier::Dossier(const std::vector<Document>& read, const Spec* spec, const Fabric* fabric,
                 std::optional<NicComplement> nics, std::set<std::string> heard_names)
    : fabric_(fabric),
      devices_(fabric == nullptr ? DeviceNames() : DeviceNames(*fabric)),
      heard_names_(std::move(heard_names)) {
  std::map<std::string, std::vector<const Document*>> unnamed_by_folder;
  for (const Document& document : read) {
    documents.push_back(&document);
    if (!has_subject(document)) {
      continue;
    }
    const Origin& origin = document.origin;
    const bool is_named = device_named(origin.host) != kNoId<DeviceId> ||
                          (!heard_names_.empty() && is_own_name(origin.host));
    std::string name = is_named ? "" : name_in_path(origin.where.file);
    name = name.empty() ? usual_name(origin.host) : name;
    (name.empty() ? unnamed_by_folder[folder_of(origin.where.file)] : subjects[name].documents)
        .push_back(&document);
  }
  for (const auto& [folder, unnamed] : unnamed_by_folder) {
    add_unnamed(unnamed, unnamed_by_folder.size() > 1 ? folder : "");
  }
  for (auto& [name, subject] : subjects) {
    subject.name = name;
    subject.id = device_named(name);
    std::multimap<std::pair<int, double>, const Document*> in_order;
    for (const Document* document : subject.documents) {
      in_order.emplace(snapshot_time(document->origin), document);
    }
    std::ranges::transform(in_order, subject.documents.begin(),
                           [](const auto& each) { return each.second; });
  }
  identify_ports(*this, spec, fabric, nics);
}

void Dossier::add_unnamed(const std::vector<const Document*>& in_folder,
                          const std::string& shared_name) {
  std::set<std::string> hosts_in_names;
  for (const Document* document : in_folder) {
    hosts_in_names.insert(host_in_file_name(document->origin.where.file));
  }
  hosts_in_names.erase("");
  const bool goes_by_file = mixes_hosts(in_folder);
  std::string file;
  std::string name;
  std::set<std::string_view> kinds;
  for (const Document* document : in_folder) {
    const Position& where = document->origin.where;
    if (std::exchange(file, where.file) != where.file) {
      kinds.clear();
      name = hosts_in_names.size() > 1 ? host_in_file_name(file) : "";
      if (name.empty()) {
        name = goes_by_file ? stem_of(file) : shared_name;
      }
    }
    // A paste may hold one host's output after another's.
    if (is_one_per_host(*document) && document->origin.label("phase").empty() &&
        !kinds.insert(document->kind).second) {
      name = "the host from line " + std::to_string(where.line);
      kinds = {document->kind};
    }
    subjects[name].documents.push_back(document);
  }
}

std::string Dossier::usual_name(std::string_view name) const {
  if (const DeviceId id = device_named(name); id != kNoId<DeviceId>) {
    return fabric_->devices[id].name;
  }
  return without_domain(name);
}

const Subject* Dossier::subject_named(std::string_view name) const {
  const auto found = subjects.find(usual_name(name));
  return found == subjects.end() ? nullptr : &found->second;
}

bool Dossier::is_known(const std::string& name) const {
  return devices_.contains(name) || heard_names_.contains(name);
}

// As in gpu001/ibstat.txt, ibstat/gpu001.txt and ibstat-gpu001.txt. The longest name counts.
std::string Dossier::name_in_path(const std::string& path) const {
  constexpr std::string_view kMarks = "-_. ";
  const auto parts = split(to_lower(path), '/');
  for (auto part = parts.rbegin();
       (fabric_ != nullptr || !heard_names_.empty()) && part != parts.rend(); ++part) {
    std::string best;
    for (std::size_t start = 0; start < part->size();
         start = std::min(part->find_first_of(kMarks, start), part->size()) + 1) {
      for (std::size_t end = start; end < part->size();) {
        end = std::min(part->find_first_of(kMarks, end + 1), part->size());
        if (const std::string name = part->substr(start, end - start);
            name.size() > best.size() && is_known(name)) {
          best = name;
        }
      }
    }
    if (!best.empty()) {
      return usual_name(best);
    }
  }
  return "";
}

}  // namespace railfab
