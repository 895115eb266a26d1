// The jobs of a story on the flow engine. Between two events, each steps at a steady pace.
#pragma once
#include "series/story.h"

namespace railfab::series {

struct Pace {
  std::size_t run = 0;
  double steps_per_second = 0;
  /// What one step sends out of each port that it uses.
  std::vector<std::pair<ArcId, double>> bytes;
};

/// Of every run that is on at that time.
std::vector<Pace> paces_at(const Story& story, Time time);
const Pace& pace_of(const std::vector<Pace>& paces, std::size_t run);

/// By sample, for the step that ends there.
struct Traffic {
  /// Bytes out of each port, with jitter and the stalls of starts and checkpoints.
  IdVector<ArcId, std::vector<double>> sent;
  /// The share of the time that each server's GPUs worked.
  IdVector<DeviceId, std::vector<double>> busy;
};

Traffic simulate_traffic(const Story& story);

}  // namespace railfab::series
