#include "system/lab/guest.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>

#include "core/parallel.h"
#include "system/lab/guest_channel.h"
#include "system/os/signals.h"

namespace railfab {
namespace {

// In the supervisor's /run.
constexpr const char* kGuestInitramfs = "/run/guest/initramfs";
constexpr const char* kGuestConsole = "/run/guest/console";

/// So many commands can run at once.
constexpr int kGuestPorts = 8;
constexpr int kMostGuestCpus = 8;
/// In MiB. The host pays only for the pages that the guest touches.
constexpr int kGuestMemory = 4096;
/// A boot takes 5 s on a quiet machine.
constexpr std::chrono::seconds kGuestAnswersWithin{300};
constexpr int kLookForCtrlCEveryMs = 100;

std::string guest_socket(int port) { return fmt::format("/run/guest/port{}", port); }

void require_guest_programs() {
  utsname machine{};
  uname(&machine);
  if (std::string_view(machine.machine) != "x86_64") {
    throw EnvironmentError({.cause = "the guest runs this machine's programs, so it needs x86-64",
                            .fix = "run the lab without --vm, on a kernel with SRv6 and VRFs"});
  }
  for (const auto& [program, package] :
       {std::pair{"qemu-system-x86_64", "qemu-system-x86"}, std::pair{"modprobe", "kmod"}}) {
    if (!find_program(program)) {
      throw EnvironmentError({.code = "missing_program",
                              .cause = fmt::format("the guest needs {}, which is missing", program),
                              .fix = fmt::format("install {}", package)});
    }
  }
}

/// Software emulation: under another hypervisor KVM can be there and still fail in mid-boot.
Program qemu_program(const GuestKernel& kernel) {
  Program qemu{
      .words =
          split(fmt::format("qemu-system-x86_64 -accel tcg -cpu qemu64 -smp {} -m {} -nodefaults "
                            "-no-user-config -nic none -display none -no-reboot -daemonize "
                            "-serial file:{} -initrd {} -device virtio-serial-pci",
                            std::clamp(usable_cores(), 1, kMostGuestCpus), kGuestMemory,
                            kGuestConsole, kGuestInitramfs),
                ' ')};
  const auto add = [&](const char* option, std::string value) {
    qemu.words.insert(qemu.words.end(), {option, std::move(value)});
  };
  const auto share = [&](const char* tag, const fs::path& folder, const char* read_only = "on") {
    add("-virtfs",
        fmt::format("local,path={},mount_tag={},security_model=none,readonly={},multidevs=remap",
                    replace_all(folder, ",", ",,"), tag, read_only));
  };
  add("-kernel", kernel.image);
  // On a busy machine the timer check fails a sound boot.
  add("-append", "console=ttyS0 quiet panic=-1 mitigations=off no_timer_check");
  share("root", "/");
  share("modules", kernel.modules);
  share("outbox", kGuestOutbox, "off");
  for (int port = 0; port < kGuestPorts; ++port) {
    add("-chardev",
        fmt::format("socket,id=p{},path={},server=on,wait=off", port, guest_socket(port)));
    add("-device", fmt::format("virtserialport,chardev=p{}", port));
  }
  return qemu;
}

[[noreturn]] void refuse_guest(const Supervisor& supervisor, std::string cause) {
  // A panic's cause comes before its trace.
  const std::string console = supervisor.read(kGuestConsole).value_or("");
  const auto lines = split(trim(console.substr(0, console.find("Kernel panic"))), '\n');
  if (!lines.empty() && !lines.back().empty()) {
    cause += "; its console ends with: " + printable(lines.back());
  }
  throw EnvironmentError({.code = "guest_stopped",
                          .cause = std::move(cause),
                          .fix =
                              "run `railfab lab down`, check the free memory and the kernel, and "
                              "start the lab again"});
}

/// One command's use of a port, which a lock keeps others off.
class GuestClient {
 public:
  GuestClient(const Supervisor& supervisor, const GuestCommand& command)
      : supervisor_(supervisor), command_(command), channel_(connect_to_free_port()) {
    std::error_code no_folder;
    std::string text = token_ + '\0' + fs::current_path(no_folder).string() + '\0';
    for (const std::string& argument : command.arguments) {
      text += argument + '\0';
    }
    channel_.send(GuestMessage::Kind::run, text);
    if (!command.input.empty()) {
      channel_.send(GuestMessage::Kind::input, command.input);
    }
    if (!command.is_attached) {
      channel_.send(GuestMessage::Kind::input);
    }
  }

  ProgramResult finish(Progress& progress) {
    const auto limit = std::chrono::steady_clock::now() + kGuestAnswersWithin;
    while (!has_ended_) {
      if (!has_started_) {
        progress.check();
      }
      if (!interrupt_requested() && !command_.is_attached) {
        progress.report(has_started_ ? "Working in the guest" : "Waiting for the guest", 0);
      } else if (interrupt_requested() && !std::exchange(has_interrupted_, true)) {
        channel_.send(GuestMessage::Kind::interrupt);
      }
      if (!has_started_ && std::chrono::steady_clock::now() > limit) {
        refuse_guest(supervisor_, "the guest does not answer");
      }
      wait_and_send_input();
      if (!channel_.exchange()) {
        refuse_guest(supervisor_, "the guest has stopped");
      }
      while (const auto message = channel_.receive()) {
        take(*message);
      }
    }
    return std::move(result_);
  }

 private:
  Descriptor connect_to_free_port() {
    for (int port = 0; port < kGuestPorts; ++port) {
      const std::string path = supervisor_.outside(guest_socket(port));
      lock_ = Descriptor(open((path + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
      require_call(lock_.number() >= 0, "reach the guest");
      if (flock(lock_.number(), LOCK_EX | LOCK_NB) != 0) {
        continue;
      }
      sockaddr_un address{.sun_family = AF_UNIX};
      path.copy(address.sun_path, sizeof address.sun_path - 1);
      Descriptor link(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
      if (connect(link.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) !=
          0) {
        refuse_guest(supervisor_, "the guest has stopped");
      }
      return link;
    }
    throw EnvironmentError({.cause = fmt::format("the guest already runs {} commands", kGuestPorts),
                            .fix = "wait for one of them to end"});
  }

  void wait_and_send_input() {
    const bool wants_input = has_more_input_ && !channel_.has_unsent();
    std::array events{channel_.wanted(),
                      pollfd{.fd = wants_input ? STDIN_FILENO : -1, .events = POLLIN}};
    poll(events.data(), events.size(), kLookForCtrlCEveryMs);
    if (events[1].revents != 0 &&
        channel_.send_from(STDIN_FILENO, GuestMessage::Kind::input) <= 0) {
      channel_.send(GuestMessage::Kind::input);
      has_more_input_ = false;
    }
  }

  void take(const GuestMessage& message) {
    const bool is_output = message.kind == GuestMessage::Kind::output;
    if (!has_started_) {
      has_started_ = message.kind == GuestMessage::Kind::started && message.text == token_;
    } else if (message.kind == GuestMessage::Kind::status) {
      result_.status = std::stoi(message.text);
      has_ended_ = true;
    } else if (command_.is_attached) {
      write_all(is_output ? STDOUT_FILENO : STDERR_FILENO, "standard output", message.text);
    } else {
      (is_output ? result_.output : result_.errors) += message.text;
    }
  }

  const Supervisor& supervisor_;
  const GuestCommand& command_;
  const std::string token_ =
      std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
  Descriptor lock_;
  GuestChannel channel_;
  ProgramResult result_;
  bool has_more_input_ = command_.is_attached;
  bool has_started_ = false;
  bool has_interrupted_ = false;
  bool has_ended_ = false;
};

}  // namespace

Supervisor start_guest(const std::string& name, const GuestKernel& kernel, Progress& progress) {
  require_guest_programs();
  const std::string initramfs = guest_initramfs(kernel);
  progress.check();
  Supervisor supervisor = Supervisor::start(name);
  supervisor.write(kGuestInitramfs, initramfs);
  fs::create_directory(supervisor.outside(kGuestOutbox));
  if (const ProgramResult qemu = supervisor.start_program(qemu_program(kernel)).wait();
      !qemu.ok()) {
    throw EnvironmentError({.cause = "QEMU does not start: " + printable(trim(qemu.errors)),
                            .fix = "check the free memory and the kernel's image"});
  }
  return supervisor;
}

bool is_guest(const Supervisor& supervisor) {
  std::error_code missing;
  return fs::exists(supervisor.outside(kGuestInitramfs), missing);
}

std::vector<File> take_from_guest(const Supervisor& supervisor, const std::string& folder) {
  const fs::path top = supervisor.outside(folder);
  std::vector<File> files;
  std::error_code no_folder;
  for (const auto& entry : fs::recursive_directory_iterator(top, no_folder)) {
    const std::string path = entry.path().lexically_relative(top);
    // The folder's own list of its files is hidden.
    if (fs::is_regular_file(entry.symlink_status()) && !path.starts_with('.')) {
      files.push_back({path, supervisor.read((fs::path(folder) / path).string()).value_or("")});
    }
  }
  fs::remove_all(top, no_folder);
  return files;
}

ProgramResult run_in_guest(const Supervisor& supervisor, const GuestCommand& command,
                           Progress& progress) {
  return GuestClient(supervisor, command).finish(progress);
}

}  // namespace railfab
