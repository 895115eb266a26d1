#include "analysis/adopt/steps.h"

namespace railfab {
namespace {

/// A node goes by its description, or by its GUID where another has the same.
class IbNames {
 public:
  explicit IbNames(const Dossier& dossier) : dossier_(dossier) {
    for (const auto& topology : dossier.all<IbTopology>()) {
      for (const IbLink& link : topology->links) {
        add(link.near);
        add(link.far);
      }
    }
  }

  CablePlug plug(const IbEnd& end) const {
    const bool is_unique = guids_.at(key_of(end)).size() == 1 && !end.name.empty();
    const std::string name = is_unique ? spellings_.at(key_of(end).device) : end.guid_name();
    if (end.is_switch) {
      return {name, std::to_string(end.port)};
    }
    return {name,
            end.adapter.empty() ? "hca" + std::to_string(end.port) : printable(end.adapter_port())};
  }

 private:
  std::string short_name(const IbEnd& end) const {
    return listable_name(dossier_.usual_name(end.name));
  }
  CablePlug key_of(const IbEnd& end) const {
    // `ibnetdiscover -p` gives each port of an adapter its own GUID.
    return {to_lower(short_name(end)), end.is_switch ? "" : to_lower(end.adapter_port())};
  }
  void add(const IbEnd& end) {
    const CablePlug key = key_of(end);
    guids_[key].insert(end.guid);
    spellings_.try_emplace(key.device, short_name(end));
  }

  const Dossier& dossier_;
  std::map<CablePlug, std::set<std::string>> guids_;
  std::map<std::string, std::string> spellings_;
};

}  // namespace

void add_infiniband_cables(const Dossier& dossier, Cabling& cabling, Remarks& remarks) {
  const IbNames names(dossier);
  std::map<CablePlug, std::size_t> cable_at;
  Remark contradicted{"contradicted",
                      "Cables to a port that an earlier listing gives another cable"};
  const auto add_end = [&](const IbEnd& end) {
    CablePlug plug = names.plug(end);
    if (!end.is_switch) {
      cabling.hosts.insert(plug.device);
    }
    if (plug.device == end.guid_name()) {
      cabling.nameless.insert(plug.device);
    }
    return plug;
  };
  for (const auto& topology : dossier.all<IbTopology>()) {
    for (const IbLink& link : topology->links) {
      if (link.near.is_built_in || link.far.is_built_in) {
        continue;
      }
      SiteCable cable{
          {add_end(link.near), add_end(link.far)}, link.rate, topology.quote(link.source), true};
      const auto near = cable_at.find(cable.ends[0]);
      const auto far = cable_at.find(cable.ends[1]);
      if (near == cable_at.end() && far == cable_at.end() &&
          cable.ends[0].device != cable.ends[1].device) {
        cable_at[cable.ends[0]] = cable_at[cable.ends[1]] = cabling.cables.size();
        cabling.cables.push_back(std::move(cable));
      } else if (near != cable_at.end() && far != cable_at.end() && near->second == far->second) {
        SiteCable& known = cabling.cables[near->second];
        known.is_seen_from_both_ends = known.is_seen_from_both_ends || known.ends != cable.ends;
      } else {
        contradicted.items.push_back(cable.text());
      }
    }
  }
  remark_on_items(remarks.left_out, std::move(contradicted));
}

}  // namespace railfab
