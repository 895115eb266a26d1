// The one approximation: a crowd of flows that only end is advanced in steps, not end by end.
//
// A flow that would end within a step at its present rate ends exactly then, and takes only the
// bytes that it needs. The others share the rest of the step's capacity by max-min fairness. So no
// resource ever carries more than it can, none idles, and only the moment at which a freed share
// is handed on is blurred, by less than a step.
#pragma once
#include <optional>

#include "sim/flow/timetable.h"
#include "sim/flow/water_fill.h"

namespace railfab {

class Drain {
 public:
  /// A step is this share of the time since the youngest flow began, or reaches to the next end.
  static constexpr double kStep = 0.003;

  struct Flow {
    FlowId id;
    double bytes_left;
    double rate;
  };

  /// Times are in seconds. The rates are max-min fair at `now`.
  Drain(const SharingProblem& problem, Timetable& timetable, std::vector<Flow> flows,
        double youngest_begin, double now);

  static Bytes memory_for(ProblemSize size) {
    return total_of(
        {room_for<Flow, FlowId, FlowId, double, double>(size.flows), WaterFill::memory_for(size)});
  }

  /// False, having done nothing, once all have ended or another flow is due to begin.
  bool step();

  /// The end of the last step, or of the last flow.
  double now() const { return running_ == 0 ? last_end_ : now_; }
  std::span<const FlowId> ended() const { return ended_; }
  std::vector<Flow> flows_left() const;

 private:
  void arrange(std::vector<Flow> flows);
  void end(std::uint32_t place, double time, double parting_rate);

  const SharingProblem& problem_;
  Timetable& timetable_;
  const double youngest_begin_;
  double now_;
  double last_end_ = 0;
  /// Until the next end at the present rates.
  double least_left_ = Timetable::kNever;
  /// These three go by place. A flow that has ended has endless bytes left.
  std::vector<FlowId> ids_;
  std::vector<double> bytes_left_;
  std::vector<double> rates_;
  std::size_t running_ = 0;
  int steps_since_arranged_ = 0;
  std::optional<WaterFill> fill_;
  std::vector<FlowId> ended_;
};

}  // namespace railfab
