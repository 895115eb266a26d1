// What report.html and `railfab serve` show. The page asks for parts by name. Each part puts one
// question to the library and gives its answer as JSON, so the page computes no figure. The server
// makes a part when it is asked for, and the offline report holds those that fit.
#pragma once
#include <map>
#include <span>

#include "analysis/study/deployment.h"
#include "analysis/study/trials.h"
#include "front/page/attachment.h"

namespace railfab {

struct Overview;

struct PageModel {
  const Deployment& deployment;
  /// With the conditions that the user has clicked.
  RunOptions options;
  /// What reading and designing the spec warned of.
  const Warnings& warnings;
  /// Whether a server stands behind the page, so that a part need not hold what others can give.
  bool is_live = false;
  /// For the part `attachments`.
  std::span<const Attachment> attachments;
  /// The standard predictions, where the caller has made them already.
  const Overview* overview = nullptr;

  const Cluster& cluster() const { return deployment.cluster; }
};

/// A part's parameters, as the page sends them. They are users' text.
using PageQuery = std::map<std::string, std::string, std::less<>>;

/// Throws InputError where the query lacks it.
Text query_parameter(const PageQuery& query, const std::string& name);

struct PagePart {
  std::string_view name;
  /// Gives one JSON value. Any thread may call it. Throws InputError for a bad query.
  std::string (*make)(const PageModel& model, const PageQuery& query, Progress& progress);
  /// The queries whose answers the offline report holds. Null for just the empty one.
  std::vector<PageQuery> (*offline_queries)(const PageModel& model) = nullptr;
};

/// Of the fabric, its paths, its devices, its load and the servers' insides.
std::vector<PagePart> fabric_parts();
/// Of the totals, the plant and the predictions.
std::vector<PagePart> result_parts();

/// report.html: one file of under 5 MB that works offline. A part that is infeasible, slow or too
/// large for it gives its reason there. `model` is not live.
std::string report_html(const PageModel& model, Progress& progress);

/// The page of `railfab serve`, which holds no data.
std::string_view live_template();

}  // namespace railfab
