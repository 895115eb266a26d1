// The evidence, sorted by the device that it speaks of.
#pragma once
#include <set>

#include "analysis/diagnose/device_names.h"
#include "analysis/evidence/document.h"
#include "model/fabric/fabric.h"

namespace railfab {

template <class Body>
struct Exhibit {
  const Document* document;
  const Body* body;

  const Body* operator->() const { return body; }
  const Origin& origin() const { return document->origin; }
  Quote quote(const Excerpt& excerpt) const { return document->origin.quote(excerpt); }
};

template <class Body>
std::vector<Exhibit<Body>> exhibits_in(std::span<const Document* const> documents) {
  std::vector<Exhibit<Body>> found;
  for (const Document* document : documents) {
    if (const auto* body = std::get_if<Body>(&document->body)) {
      found.push_back({document, body});
    }
  }
  return found;
}

/// A server's backend NICs, as `--nics 8x400G` or the spec gives them.
struct NicComplement {
  int count = 0;
  BitRate speed;
};

/// A port of a server or a switch, from all tools that mention it.
struct KnownPort {
  /// Without its excerpts, which are in the quotes.
  NicPort facts;
  Quote state;
  Quote rate;
  Quote mtu;
  Quote firmware;
  /// False if only the spec speaks of it.
  bool is_listed = true;
  /// Whether collectives should use it. The others are spares, or of other networks.
  bool is_compute = false;
  /// Whether more than one host's own listing says so.
  bool is_surely_compute = false;
  /// The speed that it should have; 0 if nothing tells.
  BitRate due_rate;
  ArcId arc = kNoId<ArcId>;
  /// The spec's name, or else the host's own.
  std::string name;

  /// For messages: `nic3 (mlx5_3)`.
  std::string title() const;
  /// Neither for collectives nor in the plan, so its faults are no findings.
  bool is_spare() const { return !is_compute && arc == kNoId<ArcId>; }
  /// kNoId unless it is in the plan.
  LinkId link() const { return arc == kNoId<ArcId> ? kNoId<LinkId> : link_of(arc); }
};

struct QuotedFact {
  std::string value;
  Quote source;
};

/// A server or a switch.
struct Subject {
  /// Empty if nothing names it.
  std::string name;
  DeviceId id = kNoId<DeviceId>;
  /// Earlier snapshots first.
  std::vector<const Document*> documents;
  std::vector<KnownPort> ports;
  /// What it should have, by the flags, the spec or most of its peers.
  std::optional<NicComplement> wanted;
  /// Whether its NICs were matched to the spec's by their order, for want of names.
  bool has_assumed_ports = false;

  template <class Body>
  std::vector<Exhibit<Body>> all() const {
    return exhibits_in<Body>(documents);
  }
  /// By its RDMA device, interface, PCI address or `lid N`. Null if there is none.
  const KnownPort* port(std::string_view any_name, int number = 0) const;
  std::vector<const KnownPort*> compute_ports() const;
  /// The latest of that name, about the host as a whole.
  std::optional<QuotedFact> fact(std::string_view fact_name) const;
};

class Dossier {
 public:
  /// It points into `read`. The spec and its fabric may be null. Without them, `heard_names` are
  /// those to look for in files' paths, in lower case and without a domain.
  Dossier(const std::vector<Document>& read, const Spec* spec, const Fabric* fabric,
          std::optional<NicComplement> nics, std::set<std::string> heard_names = {});

  template <class Body>
  std::vector<Exhibit<Body>> all() const {
    return exhibits_in<Body>(documents);
  }
  /// Case and a domain do not matter.
  DeviceId device_named(std::string_view name) const { return devices_.find(name); }
  const Subject* subject_named(std::string_view name) const;
  /// The spec's spelling, or else without a domain.
  std::string usual_name(std::string_view name) const;

  std::vector<const Document*> documents;
  /// By name.
  std::map<std::string, Subject, std::less<>> subjects;

 private:
  void add_unnamed(const std::vector<const Document*>& in_folder, const std::string& shared_name);
  bool is_known(const std::string& name) const;
  std::string name_in_path(const std::string& path) const;

  const Fabric* fabric_;
  DeviceNames devices_;
  std::set<std::string> heard_names_;
};

/// Fills each subject's `ports`.
void identify_ports(Dossier& dossier, const Spec* spec, const Fabric* fabric,
                    std::optional<NicComplement> nics);

}  // namespace railfab
