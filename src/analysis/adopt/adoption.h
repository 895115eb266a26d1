// From what a cluster's tools say of its cables to a spec and a link list. The steps are one file
// each: read the cables, tell hosts from switches, keep the backend, choose the servers, look for
// odd cables, and write it down. Every step records what it concluded, lacked or dropped.
#pragma once
#include "analysis/diagnose/finding.h"
#include "analysis/evidence/document.h"

namespace railfab {

struct Remark {
  /// Stable, for scripts.
  std::string code;
  std::string message;
  /// The devices, ports or cables that it is about.
  std::vector<std::string> items;
};

struct Remarks {
  std::vector<Remark> inferred;
  /// What the evidence lacks, and what stands in for it.
  std::vector<Remark> unseen;
  /// What the evidence has, and the spec does not.
  std::vector<Remark> left_out;
};

struct Adoption {
  std::string spec;
  std::string links;
  int servers = 0;
  int other_hosts = 0;
  int switches = 0;
  int cables = 0;
  Remarks remarks;
  /// The cables that break the pattern of the rest.
  std::vector<Finding> findings;
};

struct AdoptionRequest {
  /// Where the evidence is, for errors.
  std::string source;
  /// The cluster's.
  std::string name;
  /// What the spec calls its link list. If empty, the spec holds the list itself.
  std::string links_file;
};

/// Throws if no document shows a cable of a fabric.
Adoption adopt(const std::vector<Document>& documents, const AdoptionRequest& request);

/// The message and its first few items.
std::string to_text(const Remark& remark);

}  // namespace railfab
