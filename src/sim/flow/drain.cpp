#include "sim/flow/drain.h"

namespace railfab {
namespace {

constexpr double kEndless = Timetable::kNever;
// Arranging costs about as much as ten steps.
constexpr int kStepsBetweenArranging = 128;
constexpr double kLeastShareRunning = 0.7;

}  // namespace

Drain::Drain(const SharingProblem& problem, Timetable& timetable, std::vector<Flow> flows,
             double youngest_begin, double now)
    : problem_(problem), timetable_(timetable), youngest_begin_(youngest_begin), now_(now) {
  for (const Flow& flow : flows) {
    least_left_ = std::min(least_left_, flow.bytes_left / flow.rate);
  }
  ids_.reserve(flows.size());
  bytes_left_.reserve(flows.size());
  rates_.reserve(flows.size());
  ended_.reserve(flows.size());
  arrange(std::move(flows));
}

// Slowest first is the order in which the solver settles them, so it reads its memory in order.
void Drain::arrange(std::vector<Flow> flows) {
  std::ranges::sort(flows, {}, [](const Flow& flow) { return std::pair{flow.rate, flow.id}; });
  ids_.clear();
  bytes_left_.clear();
  rates_.clear();
  for (const auto& [id, bytes_left, rate] : flows) {
    ids_.push_back(id);
    bytes_left_.push_back(bytes_left);
    rates_.push_back(rate);
  }
  running_ = flows.size();
  steps_since_arranged_ = 0;
  fill_.emplace(problem_, ids_);
}

std::vector<Drain::Flow> Drain::flows_left() const {
  std::vector<Flow> flows;
  flows.reserve(running_);
  for (std::size_t place = 0; place < ids_.size(); ++place) {
    if (bytes_left_[place] != kEndless) {
      flows.push_back({ids_[place], bytes_left_[place], rates_[place]});
    }
  }
  return flows;
}

void Drain::end(std::uint32_t place, double time, double parting_rate) {
  timetable_.end(ids_[place], time);
  last_end_ = std::max(last_end_, time);
  ended_.push_back(ids_[place]);
  fill_->remove(place, parting_rate);
  bytes_left_[place] = kEndless;
  --running_;
}

bool Drain::step() {
  constexpr double kPastRounding = 1 + 1e-12;
  const double step = std::max(kStep * (now_ - youngest_begin_), least_left_ * kPastRounding);
  if (running_ == 0 || timetable_.next_begin() < now_ + step) {
    return false;
  }
  if (++steps_since_arranged_ > kStepsBetweenArranging ||
      static_cast<double>(running_) < kLeastShareRunning * static_cast<double>(ids_.size())) {
    arrange(flows_left());
  }
  const auto count = static_cast<std::uint32_t>(ids_.size());
  for (std::uint32_t place = 0; place < count; ++place) {
    if (const double left = bytes_left_[place]; left <= rates_[place] * step) {
      end(place, now_ + left / rates_[place], left / step);
    }
  }
  fill_->solve(rates_);
  now_ += step;
  double least_left = kEndless;
  for (std::uint32_t place = 0; place < count; ++place) {
    bytes_left_[place] -= rates_[place] * step;
    if (bytes_left_[place] <= 0) {
      end(place, now_, 0);
    }
    least_left = std::min(least_left, bytes_left_[place] / rates_[place]);
  }
  least_left_ = least_left;
  return true;
}

}  // namespace railfab
