#include "analysis/adopt/adoption.h"

#include "analysis/adopt/steps.h"

namespace railfab {
namespace {

void take_own_speeds(Cabling& cabling, const OwnEvidence& own) {
  for (SiteCable& cable : cabling.cables) {
    for (const CablePlug& plug : cable.ends) {
      if (const KnownPort* known = own.of(plug);
          known != nullptr && known->facts.rate != BitRate{}) {
        cable.speed = known->facts.rate;
      }
    }
  }
}

void remark_on_gaps(const Cabling& cabling, const Dossier& dossier, Remarks& remarks) {
  Remark one_end{"one_end", "Cables that only one of their ends reports"};
  std::set<std::string> nameless;
  for (const SiteCable& cable : cabling.cables) {
    if (!cable.is_seen_from_both_ends) {
      one_end.items.push_back(cable.text());
    }
    for (const CablePlug& plug : cable.ends) {
      if (cabling.nameless.contains(plug.device)) {
        nameless.insert(plug.device);
      }
    }
  }
  std::set<std::string> cut;
  for (const Document* document : dossier.documents) {
    if ((document->kind == "lldp" || document->kind == "ibnetdiscover") && document->is_partial()) {
      cut.insert(document->origin.where.file);
    }
  }
  remark_on_items(remarks.unseen, {"partial_output",
                                   "Output that is cut or filtered, so that cables may be missing",
                                   {cut.begin(), cut.end()}});
  remark_on_items(remarks.unseen, std::move(one_end));
  remark_on_items(
      remarks.unseen,
      {"nameless",
       "Adapters and switches without a name of their own go by their address, each as one device",
       {nameless.begin(), nameless.end()}});
}

Cabling backend_cabling(const Dossier& dossier, const OwnEvidence& own, Remarks& remarks) {
  Cabling cabling;
  cabling.cables = lldp_cables(dossier, cabling.nameless, remarks);
  take_own_speeds(cabling, own);
  find_hosts(cabling, own);
  drop_management(cabling, remarks);
  add_infiniband_cables(dossier, cabling, remarks);
  keep_backend(cabling, own, remarks);
  name_ports_by_leaf(cabling, remarks);
  return cabling;
}

}  // namespace

OwnEvidence::OwnEvidence(const Dossier& dossier) {
  for (const auto& [name, subject] : dossier.subjects) {
    subjects_.emplace(to_lower(listable_name(name)), &subject);
  }
}

const Subject* OwnEvidence::of(const std::string& device) const {
  const auto found = subjects_.find(to_lower(device));
  return found == subjects_.end() ? nullptr : found->second;
}

const KnownPort* OwnEvidence::of(const CablePlug& plug) const {
  const Subject* subject = of(plug.device);
  return subject == nullptr ? nullptr : subject->port(plug.port);
}

Adoption adopt(const std::vector<Document>& documents, const AdoptionRequest& request) {
  const Dossier dossier(documents, nullptr, nullptr, {}, heard_names(documents));
  const OwnEvidence own(dossier);
  Adoption adoption;
  Remarks& remarks = adoption.remarks;
  Cabling cabling = backend_cabling(dossier, own, remarks);
  if (cabling.cables.empty()) {
    throw InputError(
        {"no_cables",
         {request.source},
         "nothing here shows a cable of a fabric" +
             (remarks.left_out.empty() ? "" : ". " + to_text(remarks.left_out.front())),
         "give the switches' `lldpctl` or `show lldp table`, or one server's `ibnetdiscover`"});
  }
  remark_on_gaps(cabling, dossier, remarks);
  add_placeholder_servers(cabling, remarks);
  const NameSet servers = choose_servers(cabling, remarks, adoption.findings);
  find_odd_cables(cabling, servers, adoption.findings);
  const SpecSections sections = describe_cluster(cabling, servers, dossier, own, remarks);
  remarks.unseen.push_back({"settings",
                            "Switch models, load balancing, QoS, addresses and ASNs are railfab's "
                            "defaults, not the site's"});
  for (const auto& [name, ports] : cabling.ports()) {
    ++(cabling.hosts.contains(name) ? adoption.other_hosts : adoption.switches);
  }
  adoption.servers = static_cast<int>(servers.size());
  adoption.other_hosts -= adoption.servers;
  adoption.cables = static_cast<int>(cabling.cables.size());
  adoption.links = link_list_text(cabling);
  adoption.spec = spec_text(sections, adoption, request);
  return adoption;
}

}  // namespace railfab
