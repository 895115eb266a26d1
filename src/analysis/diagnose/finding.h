#pragma once
#include "analysis/evidence/excerpt.h"
#include "model/fabric/fabric.h"

namespace railfab {

enum class Severity { error, warning, info };
constexpr auto kSeverities = std::to_array<Named<Severity>>(
    {{"error", Severity::error}, {"warning", Severity::warning}, {"info", Severity::info}});

/// One step for a technician. Each end is `device:port`.
struct CableMove {
  /// The end that stays where it is.
  std::string fixed_end;
  /// The other end's port now; empty for a cable that is missing.
  std::string from;
  /// Where it belongs; empty for a cable that should go.
  std::string to;
};

/// The share of a link's speed that a fault leaves.
struct Impairment {
  LinkId link{};
  double share = 0;
};

/// What the model predicts for a large all-reduce with one fault and without it.
struct BandwidthCost {
  /// It is simulated at this size, over so many launches.
  static constexpr Bytes kSize{std::int64_t{8} << 30};
  static constexpr int kTrials = 8;

  int servers = 0;
  double healthy_busbw_GBps = 0;
  /// 0 if the job cannot run.
  double busbw_GBps = 0;

  double share() const { return 1 - busbw_GBps / healthy_busbw_GBps; }
};

/// A measurement beside what a healthy cluster gives.
struct ExpectedRange {
  double measured_GBps = 0;
  double predicted_GBps = 0;
  double low_GBps = 0;
  double high_GBps = 0;
};

struct Finding {
  /// Stable, for scripts. finding_kinds.cpp lists them all.
  std::string code;
  Severity severity = Severity::error;
  std::string message;
  std::string device;
  /// Empty if it is about the whole device.
  std::string port;
  std::vector<Quote> evidence;
  std::string fix;
  /// Where the evidence cannot decide.
  std::string next_test;
  std::vector<CableMove> moves;
  /// Devices, one of which is at fault.
  std::vector<std::string> suspects;
  /// Whether it shows on several NICs' own runs, so that no single port's fault would cause it.
  bool spans_ports = false;
  /// The planned link that it is about.
  LinkId link = kNoId<LinkId>;
  /// How to simulate it.
  std::vector<Impairment> impairments;
  std::vector<EnvironmentVariable> settings;
  std::optional<BandwidthCost> cost;
  std::optional<ExpectedRange> expected;
  /// The code and place of another finding that would cause this one.
  std::string follows_from;
};

}  // namespace railfab
