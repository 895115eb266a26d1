// The steps of an adoption, in their order.
#pragma once
#include "analysis/adopt/cabling.h"

namespace railfab {

/// The devices that LLDP or ibnetdiscover names, in lower case and without a domain.
std::set<std::string> heard_names(const std::vector<Document>& documents);

/// What a device's own tools say. Null if it gave nothing.
class OwnEvidence {
 public:
  explicit OwnEvidence(const Dossier& dossier);

  const Subject* of(const std::string& device) const;
  const KnownPort* of(const CablePlug& plug) const;

 private:
  std::map<std::string, const Subject*> subjects_;
};

/// Both ends' accounts of a cable become one cable. No port has two.
std::vector<SiteCable> lldp_cables(const Dossier& dossier, std::set<std::string>& nameless,
                                   Remarks& remarks);
/// Removes the cables of switches' management ports, and the switches that those lead to.
void drop_management(Cabling& cabling, Remarks& remarks);
/// LLDP does not say which devices are hosts.
void find_hosts(Cabling& cabling, const OwnEvidence& own);
void add_infiniband_cables(const Dossier& dossier, Cabling& cabling, Remarks& remarks);

/// Removes the other networks, and cables between two hosts.
void keep_backend(Cabling& cabling, const OwnEvidence& own, Remarks& remarks);
/// The order of MAC addresses says nothing of rails.
void name_ports_by_leaf(Cabling& cabling, Remarks& remarks);
/// A spec needs a server, so where no host is seen the leaves get made-up ones.
void add_placeholder_servers(Cabling& cabling, Remarks& remarks);

/// The servers, which then all have as many cables. The findings are of missing and extra ones.
NameSet choose_servers(Cabling& cabling, Remarks& remarks, std::vector<Finding>& findings);

/// Those that lead elsewhere than their like, are missing or are slow.
void find_odd_cables(const Cabling& cabling, const NameSet& servers,
                     std::vector<Finding>& findings);

/// A line of the spec.
struct SpecEntry {
  std::string key;
  std::string value;
  std::string comment;
};
using SpecEntries = std::vector<SpecEntry>;

/// `gpus`, `scale_up` and the like.
SpecEntries server_insides(const Dossier& dossier, const OwnEvidence& own, const NameSet& servers,
                           int nics, Remarks& remarks);

/// Fills in unknown speeds, and gives the spec's sections.
struct SpecSections {
  SpecEntries servers;
  SpecEntries backend;
  SpecEntries hosts;
};
SpecSections describe_cluster(Cabling& cabling, const NameSet& servers, const Dossier& dossier,
                              const OwnEvidence& own, Remarks& remarks);

std::string link_list_text(const Cabling& cabling);
/// The adoption has all but its spec.
std::string spec_text(const SpecSections& sections, const Adoption& adoption,
                      const AdoptionRequest& request);

}  // namespace railfab
