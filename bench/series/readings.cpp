#include "series/readings.h"

#include <cmath>

namespace railfab::series {
namespace {

constexpr double kPacketBytes = 4096;
// A NIC pauses its switch for some tens of microseconds at a time.
constexpr double kSecondsPerPause = 40e-6;
// An H100's.
constexpr double kFullClock = 1980e6;
constexpr double kIdleClock = 345e6;
constexpr unsigned kThermalClockReasons = 0x20 | 0x40;

/// One signal of one port or GPU, with the fault that is on it, if any.
class Probe {
 public:
  template <class IsHit>
  Probe(const Story& told, const Traffic& simulated, const SignalRow& signal, std::uint64_t owner,
        IsHit is_hit)
      : story(told),
        traffic(simulated),
        row(signal),
        step(static_cast<double>(told.options.step)),
        key_(draw(told.seed, signal.value, owner)) {
    for (const Fault& known : story.harmless_faults) {
      fault = is_hit(known) ? &known : fault;
    }
    fault = is_hit(story.fault) ? &story.fault : fault;
  }

  bool has(FaultKind kind, std::size_t sample) const {
    return fault != nullptr && fault->kind == kind && story.options.time_of(sample) > fault->onset;
  }
  /// From 0 to 1: the same for every sample, and anew for each.
  double trait(int number) const { return fraction(draw(key_, number)); }
  double chance(std::size_t sample) const { return fraction(draw(key_, sample, 0)); }
  /// A whole number of events, half to one and a half times `mean`.
  double events(double mean, std::size_t sample) const {
    return std::floor(mean * (0.5 + chance(sample)) + fraction(draw(key_, sample, 1)));
  }

  const Story& story;
  const Traffic& traffic;
  const SignalRow& row;
  const double step;
  const Fault* fault = nullptr;

 private:
  std::uint64_t key_;
};

class PortProbe : Probe {
 public:
  PortProbe(const Story& told, const Traffic& simulated, const SignalRow& signal, ArcId port)
      : Probe(told, simulated, signal, index_of(port),
              [&](const Fault& known) { return known.is_on(link_of(port)); }),
        fabric_(told.fabric),
        port_(port),
        speed_(fabric_.speed(port).bytes_per_second()),
        is_near_fault_(is_near_fault()) {}

  double read(std::size_t sample) const {
    const bool is_down = has(FaultKind::lost_uplinks, sample);
    switch (row.measure) {
      case Measure::sent_bytes:
        return bytes(port_, sample);
      case Measure::received_bytes:
        return bytes(reversed(port_), sample);
      case Measure::sent_packets:
        return bytes(port_, sample) / kPacketBytes;
      case Measure::received_packets:
        return bytes(reversed(port_), sample) / kPacketBytes;
      case Measure::link_state:
      case Measure::session_state:
        return is_down ? 0 : row.up_value;
      case Measure::speed:
        return speed(sample);
      case Measure::flaps:
        return flaps(sample);
      case Measure::errors:
        return errors(sample);
      case Measure::drops:
        // Switches discard stray packets that no job sent.
        return row.reporter == Reporter::switch_port && trait(0) < 0.2 ? events(step / 30, sample)
                                                                       : 0;
      case Measure::retransmits:
        return retransmits(sample);
      default:
        return congestion(sample);
    }
  }

 private:
  // Scrapes of two devices are not at one instant, and LLDP and BGP never stop.
  double bytes(ArcId arc, std::size_t sample) const {
    constexpr double kSkew = 0.01;
    constexpr double kIdleBytesPerSecond = 200;
    const double idle = has(FaultKind::lost_uplinks, sample) ? 0 : kIdleBytesPerSecond * step;
    return traffic.sent[arc][sample] * (1 + kSkew * (chance(sample) - 0.5)) + idle;
  }
  double load(ArcId arc, std::size_t sample) const {
    return traffic.sent[arc][sample] / step / speed_;
  }
  bool is_changed(std::size_t sample) const {
    return has(FaultKind::lost_uplinks, sample) || has(FaultKind::link_speed, sample);
  }

  // A link that stays down changes its carrier only once.
  double flaps(std::size_t sample) const {
    if (sample == 0 || !is_changed(sample) || is_changed(sample - 1)) {
      return 0;
    }
    return has(FaultKind::lost_uplinks, sample) ? row.scale : 1;
  }

  // Of a link that is down, SONiC still gives the configured speed.
  double speed(std::size_t sample) const {
    if (has(FaultKind::lost_uplinks, sample) && row.reporter != Reporter::switch_port) {
      return kNoSample;
    }
    return has(FaultKind::link_speed, sample) ? speed_ * fault->share : speed_;
  }

  // One port in 25 has always had errors, and one in five has a few an hour.
  double errors(std::size_t sample) const {
    double per_second = trait(0) < 0.2 ? 0.002 : 0;
    if (trait(0) < 0.04) {
      per_second = 0.2 + 10 * trait(1);
    }
    if (has(FaultKind::link_errors, sample) && fault->ports[0] == port_) {
      per_second += fault->errors_per_second;
    }
    return has(FaultKind::lost_uplinks, sample) ? 0 : events(per_second * step, sample);
  }

  // Whether the watched job's traffic through this port may meet the fault's link: it is the link,
  // or leads from one of the job's NICs into that link's leaf.
  bool is_near_fault() const {
    if (story.fault.ports.empty()) {
      return false;
    }
    const Link& bad = fabric_.links[link_of(story.fault.ports[0])];
    const Link& own = fabric_.links[link_of(port_)];
    const DeviceId leaf = fabric_.is_host(bad.a.device) ? bad.b.device : bad.a.device;
    return own.a.device == leaf ||
           (own.b.device == leaf &&
            std::ranges::binary_search(story.runs[0].servers, own.a.device));
  }
  bool feels(FaultKind kind, std::size_t sample) const {
    return is_near_fault_ && story.fault.kind == kind &&
           story.options.time_of(sample) > story.fault.onset;
  }

  double retransmits(std::size_t sample) const {
    const double usual = trait(0) < 0.3 ? 0.02 : 0;
    const double lost =
        feels(FaultKind::link_errors, sample) ? story.fault.errors_per_second / 2 : 0;
    const double timeouts = row.value == Signal::nic_timeouts ? 0.01 : 1;
    return traffic.sent[port_][sample] > 0 ? events((usual + lost) * timeouts * step, sample) : 0;
  }

  // The share of the time for which what leaves by `arc` is held back. A NIC that pauses stops its
  // switch's port, and that leaf then pauses the ports that feed it.
  double stopped(ArcId arc, std::size_t sample) const {
    double share = 0.002 * trait(0) * load(arc, sample);
    if (feels(FaultKind::pauses, sample)) {
      const ArcId nic = story.fault.ports[0];
      const double held = load(reversed(nic), sample) * (1 / story.fault.share - 1);
      if (arc == reversed(nic)) {
        share += held;
      } else if (arc != nic && fabric_.head(arc).device == fabric_.head(nic).device) {
        share += held * std::min(1.0, load(arc, sample));
      }
    }
    return share * (0.9 + 0.2 * chance(sample));
  }

  // Queues, and so marks, grow steeply with the load.
  double congestion(std::size_t sample) const {
    const ArcId inward = reversed(port_);
    const auto marks = [&](ArcId arc) {
      const double share = 1e-3 * std::pow(load(arc, sample), 2) + stopped(arc, sample) / 2;
      return events(traffic.sent[arc][sample] / kPacketBytes * share, sample);
    };
    switch (row.measure) {
      case Measure::paused_time:
        return stopped(port_, sample) * step;
      case Measure::pausing_time:
        return stopped(inward, sample) * step;
      case Measure::pauses_received:
        return stopped(port_, sample) * step / kSecondsPerPause;
      case Measure::pauses_sent:
        return stopped(inward, sample) * step / kSecondsPerPause;
      case Measure::waited_bytes:
        return stopped(port_, sample) * step * speed_;
      case Measure::ecn_marks:
        return marks(inward);
      case Measure::cnps:
        return std::floor(marks(port_) / 10);
      case Measure::watermark:
        return 4e5 * load(port_, sample) * (0.5 + chance(sample)) + 2e7 * stopped(port_, sample);
      default:
        return 0;
    }
  }

  const Fabric& fabric_;
  ArcId port_;
  double speed_;
  bool is_near_fault_;
};

class GpuProbe : Probe {
 public:
  GpuProbe(const Story& told, const Traffic& simulated, const SignalRow& signal, GpuId gpu)
      : Probe(told, simulated, signal, index_of(gpu),
              [&](const Fault& known) { return known.gpu == gpu; }),
        busy_(simulated.busy[told.fabric.server_of(gpu)]) {}

  double read(std::size_t sample) const {
    const bool is_busy = busy_[sample] > 0.5;
    const bool is_hot = has(FaultKind::gpu_throttle, sample);
    switch (row.value) {
      case Signal::gpu_clock:
        // At its power cap, a GPU's clock wanders by some per cent.
        return is_busy ? kFullClock * (is_hot ? fault->share : 1) * (1 - 0.05 * chance(sample))
                       : kIdleClock;
      case Signal::gpu_utilization:
        return is_busy ? 1 - 0.05 * chance(sample) : 0;
      case Signal::gpu_clock_reasons:
        return (is_hot ? kThermalClockReasons : 0) | usual_reason(is_busy, sample);
      case Signal::gpu_thermal_time:
        return is_hot ? step * (0.8 + 0.2 * chance(sample)) : 0;
      case Signal::gpu_power_time:
        return busy_[sample] * step * 0.3 * chance(sample);
      case Signal::gpu_xid:
        return has(FaultKind::gpu_xid, sample) ? fault->xid : old_xid();
      default:
        return nvlink_errors(sample);
    }
  }

 private:
  // The gauge keeps an application's fault of long ago.
  int old_xid() const { return trait(0) < 0.1 ? 43 : 0; }

  unsigned usual_reason(bool is_busy, std::size_t sample) const {
    if (!is_busy) {
      return kIdleClockReason;
    }
    return chance(sample) < 0.3 ? kPowerCapClockReason : 0;
  }

  double nvlink_errors(std::size_t sample) const {
    if (row.value == Signal::nvlink_recoveries) {
      return 0;
    }
    const double usual = trait(0) < 0.1 ? 0.005 : 0;
    return events((has(FaultKind::nvlink_errors, sample) ? fault->errors_per_second : usual) * step,
                  sample);
  }

  const std::vector<double>& busy_;
};

template <class Reader>
std::vector<double> read_all(const Story& story, const Reader& probe) {
  std::vector<double> values(story.options.samples());
  for (std::size_t sample = 0; sample < values.size(); ++sample) {
    values[sample] = probe.read(sample);
  }
  return values;
}

}  // namespace

std::vector<double> port_readings(const Story& story, const Traffic& traffic, const SignalRow& row,
                                  ArcId port) {
  return read_all(story, PortProbe(story, traffic, row, port));
}

std::vector<double> gpu_readings(const Story& story, const Traffic& traffic, const SignalRow& row,
                                 GpuId gpu) {
  return read_all(story, GpuProbe(story, traffic, row, gpu));
}

}  // namespace railfab::series
