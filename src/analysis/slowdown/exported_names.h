#pragma once
#include <map>
#include <set>

#include "analysis/diagnose/device_names.h"
#include "analysis/evidence/prometheus_reply.h"
#include "analysis/study/cluster.h"
#include "plan/config/metrics.h"

namespace railfab {

/// A port or a GPU, by the spec's names where it has them.
struct WatchedPart {
  std::string device;
  std::string port;
  /// Of a port that the spec knows, the arc that leaves by it.
  ArcId arc = kNoId<ArcId>;

  auto operator<=>(const WatchedPart&) const = default;
};

struct SiteSignal {
  const SignalRow* row;
  Metric metric;
};

/// What the names in series and in Slurm's records stand for. The cluster may be null.
class ExportedNames {
 public:
  explicit ExportedNames(const Cluster* cluster);

  /// Those that can tell why something slowed, and that this cluster can have.
  std::span<const SiteSignal> signals() const { return signals_; }
  /// Null if it is none of them.
  const SiteSignal* signal_of(const TimeSeries& series) const;

  /// Empty if the spec has no such device.
  std::string device(std::string_view exported) const;
  /// Absent for a port that is no part of the backend.
  std::optional<WatchedPart> part(Reporter reporter, const std::string& device,
                                  const std::string& exported_port) const;

 private:
  const Cluster* cluster_;
  std::vector<SiteSignal> signals_;
  DeviceNames devices_;
  std::map<std::tuple<Reporter, DeviceId, std::string>, ArcId> arcs_;
};

/// Unless there are none.
void warn_of_names(const std::set<std::string>& names, std::string_view cause, std::string fix,
                   Warnings& warnings);

}  // namespace railfab
