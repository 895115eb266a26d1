#include "analysis/change/device_steps.h"

#include <fmt/format.h>

#include "analysis/change/traffic_facts.h"

namespace railfab {
namespace {

using Phase = ChangeStep::Phase;

bool runs_scripts(const DeviceSetup& setup) {
  return setup.system == DeviceSystem::frr || setup.system == DeviceSystem::host;
}

void write_removal(const DeviceSetup& setup, PatchScript& script) {
  if (runs_scripts(setup)) {
    write_patch(setup, {}, script);
  } else {
    script.by_hand.emplace_back("Power it off.");
  }
}

std::string summary_of(const PortCounts& ports, const std::vector<std::string>& files) {
  std::vector<std::string> parts;
  const auto tell = [&](int count, std::string_view verb, std::string_view rest = "") {
    if (count > 0) {
      parts.push_back(fmt::format("{} {}{}", verb, counted(count, "port"), rest));
    }
  };
  tell(ports.added, "adds");
  tell(ports.moved, "moves", " to another tenant");
  tell(ports.readdressed, "readdresses");
  tell(ports.removed, "removes");
  return parts.empty() ? fmt::format("follows {}", fmt::join(files, ", "))
                       : fmt::format("{} ({})", fmt::join(parts, ", "), fmt::join(files, ", "));
}

class DevicePlanner {
 public:
  DevicePlanner(SetupChange change, const IdleSwitches& idle)
      : change_(std::move(change)), from_(change_.from), to_(change_.to), idle_(idle) {}

  ChangeSteps plan() {
    if (from_.system == DeviceSystem::none) {
      add();
    } else if (to_.system == DeviceSystem::none) {
      remove();
    } else if (from_.system != to_.system) {
      reinstall();
    } else {
      patch();
    }
    return std::move(steps_);
  }

 private:
  ChangeStep& start(Phase phase, std::string action, std::string summary) {
    return steps_.emplace_back(
        ChangeStep{phase, std::move(action), change_.name, std::move(summary)});
  }
  void drain(const DeviceSetup& setup, Phase phase, bool is_on) {
    steps_.push_back(drain_step(change_.name, setup, phase, is_on));
  }

  // A new spine carries nothing until all of its neighbours are ready.
  void add() {
    const DeviceSetup first = to_.drained(to_.is_drained || change_.is_transit);
    ChangeStep& step =
        start(Phase::add, "add", first.is_drained ? "sets it up, drained" : "sets it up");
    step.apply.by_hand.emplace_back("Rack it, cable it and power it on.");
    write_installation(first, step.apply);
    write_removal(first, step.rollback);
    if (!change_.is_transit) {
      step.rollback.drops.emplace_back("whatever has started to use it is cut off");
    }
    if (first.is_drained != to_.is_drained) {
      drain(to_, Phase::restore, false);
    }
  }

  void remove() {
    const DeviceSetup last = from_.drained(from_.is_drained || change_.is_transit);
    if (last.is_drained != from_.is_drained) {
      drain(from_, Phase::retire, true);
    }
    ChangeStep& step = start(Phase::remove, "remove", "takes it out of the cluster");
    write_removal(last, step.apply);
    if (runs_scripts(last)) {
      write_patch({}, last, step.rollback);
    } else {
      step.rollback.by_hand.emplace_back("Power it on.");
    }
    if (!change_.is_transit) {
      step.apply.drops.emplace_back("whatever still uses it is cut off");
    }
  }

  void reinstall() {
    ChangeStep& step = start(Phase::change, "change", "installs another system");
    for (const auto& [script, setup] :
         {std::pair(&step.apply, &to_), std::pair(&step.rollback, &from_)}) {
      script->drops.emplace_back("no live patch changes the switch's system");
      script->by_hand.emplace_back(script == &step.apply ? "Install the new system."
                                                         : "Install the old system.");
      write_installation(*setup, *script);
    }
  }

  // A drain that is asked for starts before all else, and ends after the device has changed.
  void patch() {
    const bool is_drained = from_.is_drained || to_.is_drained;
    if (is_drained && !from_.is_drained) {
      drain(from_, Phase::drain, true);
    }
    const DeviceSetup first = from_.drained(is_drained);
    const DeviceSetup last = to_.drained(is_drained);
    const PortCounts ports = count_port_changes(from_, to_);
    if (can_add_before_removing(ports)) {
      const DeviceSetup wide = widened(first, last);
      const DeviceSetup still_wide = widened(last, first);
      add_patch(Phase::prepare, first, wide);
      change(wide, still_wide);
      add_patch(Phase::clean_up, still_wide.drained(to_.is_drained), to_);
    } else if (ports.added > 0 && traffic_risks(first, last, {}).empty()) {
      add_patch(Phase::prepare, first, last);
    } else if (ports.removed > 0 && traffic_risks(last, first, {}).empty()) {
      add_patch(Phase::clean_up, from_.drained(to_.is_drained), to_);
    } else {
      change(first, last);
    }
    if (is_drained && !to_.is_drained) {
      drain(to_, Phase::restore, false);
    }
  }

  bool can_add_before_removing(const PortCounts& ports) const {
    return runs_scripts(to_) && ports.readdressed == 0 && can_overlap(from_.kernel, to_.kernel) &&
           frr_risks(from_.frr, to_.frr).empty();
  }

  void change(const DeviceSetup& from, const DeviceSetup& to) {
    const bool needs_drain =
        change_.has_detour && !from.is_drained && !traffic_risks(from, to, idle_.early).empty();
    if (needs_drain) {
      drain(from, Phase::change, true);
      add_patch(Phase::change, from.drained(), to.drained());
      drain(to, Phase::change, false);
    } else {
      add_patch(Phase::change, from, to);
    }
  }

  void add_patch(Phase phase, const DeviceSetup& from, const DeviceSetup& to) {
    ChangeStep step{.phase = phase, .device = change_.name};
    const std::vector<std::string> files = write_patch(from, to, step.apply);
    if (step.apply.is_empty()) {
      return;
    }
    write_patch(to, from, step.rollback);
    step.action = phase == Phase::prepare ? "prepare" : "change";
    step.action = phase == Phase::clean_up ? "clean-up" : step.action;
    step.summary = summary_of(count_port_changes(from, to), files);
    if (!from.is_drained || !change_.drain_suffices) {
      const std::set<std::string>& idle = phase < Phase::restore ? idle_.early : idle_.late;
      std::ranges::move(traffic_risks(from, to, idle), std::back_inserter(step.apply.drops));
      std::ranges::move(traffic_risks(to, from, idle), std::back_inserter(step.rollback.drops));
    }
    steps_.push_back(std::move(step));
  }

  const SetupChange change_;
  const DeviceSetup& from_;
  const DeviceSetup& to_;
  const IdleSwitches& idle_;
  ChangeSteps steps_;
};

}  // namespace

ChangeSteps device_steps(SetupChange change, const IdleSwitches& idle) {
  return DevicePlanner(std::move(change), idle).plan();
}

ChangeStep drain_step(const std::string& name, const DeviceSetup& setup, ChangeStep::Phase phase,
                      bool is_on) {
  ChangeStep step{phase, is_on ? "drain" : "restore", name,
                  is_on ? "moves traffic to other paths; go on once its port counters are quiet"
                        : "ends its drain"};
  write_patch(setup.drained(!is_on), setup.drained(is_on), step.apply);
  write_patch(setup.drained(is_on), setup.drained(!is_on), step.rollback);
  return step;
}

void write_installation(const DeviceSetup& setup, PatchScript& script) {
  if (setup.system != DeviceSystem::sonic) {
    write_patch({}, setup, script);
    return;
  }
  script.by_hand.emplace_back(
      setup.files.contains("ztp.json")
          ? "It provisions itself: wait until 'show ztp status' says SUCCESS."
          : "Install the files of the folder with its name, and run 'config reload'.");
  write_patch(setup.drained(false), setup, script);
}

}  // namespace railfab
