#include "system/lab/lab.h"

#include <fcntl.h>
#include <sched.h>

#include "core/parallel.h"
#include "system/lab/device.h"

namespace railfab {

std::optional<std::string> Lab::file(DeviceId device, const std::string& name) const {
  return supervisor.read(files_folder(model.name(device)) + '/' + name);
}

Process Lab::start(DeviceId device, const Program& program) const {
  return start_in_device(supervisor, model.name(device), program);
}

ProgramResult Lab::run(DeviceId device, const Program& program) const {
  return start(device, program).wait();
}

std::vector<ProgramResult> Lab::run_all(const std::vector<DeviceProgram>& programs) const {
  std::vector<ProgramResult> results(programs.size());
  // Programs spend about half their time waiting. Many more at once would starve bfdd.
  const int at_once = 2 * usable_cores();
  parallel_for(programs.size(), at_once,
               [&](std::size_t i) { results[i] = run(programs[i].device, programs[i].program); });
  return results;
}

void Lab::inside(DeviceId device, const std::function<void()>& work) const {
  struct Return {
    Descriptor home{open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)};
    ~Return() { setns(home.number(), CLONE_NEWNET); }
  };
  const Return afterwards;
  const Descriptor network(
      open(supervisor.outside("/run/netns/" + model.name(device)).c_str(), O_RDONLY | O_CLOEXEC));
  require_call(network.number() >= 0 && setns(network.number(), CLONE_NEWNET) == 0,
               "enter " + model.name(device));
  work();
}

}  // namespace railfab
