#include "analysis/change/replacement.h"

#include <fmt/core.h>

#include "core/csv_reader.h"
#include "core/host_list_writer.h"
#include "core/shell.h"
#include "model/fabric/naming.h"
#include "plan/config/switch_routing.h"

namespace railfab {
namespace {

struct BoxMarks {
  std::string serial;
  std::string mac;
};

std::map<std::string, BoxMarks> boxes_in(const File& list) {
  std::map<std::string, BoxMarks> boxes;
  Warnings other_columns;
  // Without the apostrophe that keeps a cell text in a spreadsheet.
  const auto text = [](const Text& cell) {
    return cell.value.substr(cell.value.starts_with('\''));
  };
  if (!list.content.empty()) {
    read_csv(list, {{{"device"}}, {{"serial"}, false}, {{"mac"}, false}}, other_columns,
             [&](const std::vector<Text>& cells) {
               boxes[text(cells[0])] = {text(cells[1]), text(cells[2])};
             });
  }
  return boxes;
}

class Replacement {
 public:
  Replacement(const SetupChange& change, const BoxSwap& swap, const Plans& plans, DeviceId id)
      : change_(change), swap_(swap), plans_(plans), id_(id) {
    const Fabric& fabric = plans.fabric;
    std::set<DeviceId> near{id};
    for (const ArcId arc : fabric.arcs_from(id)) {
      near.insert(fabric.head(arc).device);
    }
    std::vector<std::string> names;
    for (const DeviceId device : near) {
      if (fabric.server_ids().contains(device)) {
        names.push_back(plain_name(fabric.devices[device].name));
      }
    }
    servers_ = compact_host_list(names);
  }

  ChangeStep drain() const {
    ChangeStep step = drain_step(change_.name, change_.from, ChangeStep::Phase::replace, true);
    if (!servers_.empty()) {
      step.summary = "takes it and its servers out of service; go on once their jobs have ended";
      step.apply.by_hand.push_back(stop_jobs());
      step.rollback.by_hand.push_back(resume_jobs());
    }
    if (!step.apply.script_name().empty()) {
      step.apply.by_hand.emplace_back("If the switch is dead, skip the script.");
    }
    return step;
  }

  ChangeStep replace() const {
    ChangeStep step =
        start("replace", fmt::format("swaps {} for {}", swap_.old_box, swap_.new_box));
    step.apply.by_hand.emplace_back(
        "Power the old box off, move each cable to the same port of the new one, and power that "
        "on.");
    write_installation(change_.to.drained(), step.apply);
    step.rollback.by_hand.push_back(
        fmt::format("Put {} back, with each cable in its old port.", swap_.old_box));
    if (!change_.drain_suffices) {
      step.apply.drops.push_back(servers_.empty()
                                     ? "no drain moves all traffic off it"
                                     : servers_ + " cannot use its links until the new box is up");
      step.rollback.drops = step.apply.drops;
    }
    return step;
  }

  ChangeStep verify(const std::string& spec_path) const {
    ChangeStep step = start("verify", "checks the new box and its cables");
    step.apply.by_hand.push_back(
        fmt::format("railfab collect {0} -o kit && (cd kit && bash gather.sh {1}) && "
                    "railfab diagnose kit/evidence --spec {0}",
                    shell_word(spec_path),
                    change_.to.system == DeviceSystem::none ? "subnet SERVER"
                                                            : "state " + shell_word(change_.name)));
    const DeviceSystem system = change_.to.system;
    if (!swap_.new_serial.empty() &&
        (system == DeviceSystem::sonic || system == DeviceSystem::cumulus)) {
      step.apply.run(fmt::format(
          "decode-syseeprom | grep -iF -- {} || {{ echo 'this is another box' >&2; exit 1; }}\n",
          shell_word(swap_.new_serial)));
    }
    if (change_.to.is_switch()) {
      step.apply.run(fmt::format(
          "up=$(vtysh -c 'show bgp neighbors' | grep -c 'BGP state = Established' || true)\n"
          "echo \"$up of {0} BGP sessions are up\"\n[ \"$up\" -ge {0} ]\n",
          sessions()));
    }
    return step;
  }

  ChangeStep restore() const {
    ChangeStep step = drain_step(change_.name, change_.to, ChangeStep::Phase::replace, false);
    step.summary = "returns it to service";
    if (!servers_.empty()) {
      step.apply.by_hand.push_back(resume_jobs());
      step.rollback.by_hand.push_back(stop_jobs());
    }
    return step;
  }

 private:
  ChangeStep start(std::string action, std::string summary) const {
    return {ChangeStep::Phase::replace, std::move(action), change_.name, std::move(summary)};
  }
  std::string stop_jobs() const {
    return fmt::format("scontrol update nodename={} state=drain reason={}", shell_word(servers_),
                       shell_word("replacing " + change_.name));
  }
  std::string resume_jobs() const {
    return fmt::format("scontrol update nodename={} state=resume", shell_word(servers_));
  }

  int sessions() const {
    int count = 0;
    const SwitchRouting routing = switch_routing(plans_, id_);
    for (const RoutedPort& port : routing.ports) {
      const bool has_two = port.peer_addresses.ipv4 && port.peer_addresses.ipv6;
      count += port.peer_asn == 0 ? 0 : 1 + static_cast<int>(has_two);
    }
    return count;
  }

  const SetupChange& change_;
  const BoxSwap& swap_;
  const Plans& plans_;
  DeviceId id_;
  /// Those that lose links, as a host list.
  std::string servers_;
};

}  // namespace

std::map<std::string, BoxSwap> swapped_boxes(const File& earlier, const File& later) {
  const auto differ = [](const std::string& a, const std::string& b) {
    return !a.empty() && !b.empty() && to_lower(a) != to_lower(b);
  };
  auto before = boxes_in(earlier);
  std::map<std::string, BoxSwap> swaps;
  for (const auto& [name, box] : boxes_in(later)) {
    const BoxMarks& old = before[name];
    if (differ(old.serial, box.serial)) {
      swaps[name] = {printable(old.serial), box.serial, box.serial};
    } else if (differ(old.mac, box.mac) && (old.serial.empty() || box.serial.empty())) {
      swaps[name] = {printable(old.mac), box.mac, box.serial};
    }
  }
  return swaps;
}

ChangeSteps replacement_steps(const SetupChange& change, const BoxSwap& swap, const Plans& plans,
                              DeviceId id, const std::string& spec_path) {
  const Replacement replacement(change, swap, plans, id);
  ChangeSteps steps{replacement.drain(), replacement.replace(), replacement.verify(spec_path)};
  if (!change.to.is_drained) {
    steps.push_back(replacement.restore());
  }
  // An InfiniBand spine has no drain: its subnet manager routes round it once it is gone.
  std::erase_if(steps, [](const ChangeStep& step) { return step.apply.is_empty(); });
  return steps;
}

}  // namespace railfab
