#include <fmt/format.h>
#include <sys/stat.h>

#include "core/shell.h"
#include "system/lab/guest.h"
#include "system/lab/own_program.h"
#include "system/os/files.h"

namespace railfab {
namespace {

constexpr Bytes kLargestGuestFile{1 << 30};

// Writes go to a tmpfs over the share. railfab is a copy, so that a rebuild does not disturb it.
constexpr std::string_view kGuestInit = R"(#!/bin/busybox sh
set -e
busybox mkdir /host /changes /new
for module in /modules/*; do [ ! -f "$module" ] || busybox insmod "$module"; done
share() {{ busybox mount -t 9p -o trans=virtio,version=9p2000.L,cache=loose,ro,msize=512000 "$@"; }}
share root /host
busybox mount -t tmpfs tmpfs /changes
busybox mkdir /changes/upper /changes/work
busybox mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work root /new
modules=/new/lib/modules/$(busybox uname -r)
busybox mkdir -p "$modules"
share modules "$modules"
busybox mount -t proc proc /new/proc
busybox mount -t sysfs sysfs /new/sys
busybox mount -t devtmpfs dev /new/dev
busybox mount -t tmpfs -o mode=755 tmpfs /new/run
busybox ln -s /proc/self/fd /new/dev/fd
busybox ln -s fd/0 /new/dev/stdin
busybox ln -s fd/1 /new/dev/stdout
busybox ln -s fd/2 /new/dev/stderr
busybox mkdir -p /new{1} /new/dev/shm
busybox mount -t 9p -o trans=virtio,version=9p2000.L outbox /new{1}
busybox mv /railfab /new{0}
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root
exec busybox switch_root /new /bin/sh -c '{0} /dev/vport*; echo the agent has stopped'
)";

/// In cpio's "newc" format, as in the kernel's Documentation/driver-api/early-userspace.
void append_cpio_entry(std::string& archive, const std::string& path, unsigned mode,
                       std::string_view content = {}) {
  const auto pad = [&] { archive.resize((archive.size() + 3) / 4 * 4); };
  // Inode, mode, user, group, links, time, size, four device numbers, name size, checksum.
  archive +=
      fmt::format("070701{0:08x}{1:08x}{0:016x}{2:08x}{0:08x}{3:08x}{0:032x}{4:08x}{0:08x}{5}", 0,
                  mode, 1, content.size(), path.size() + 1, path);
  archive += '\0';
  pad();
  archive += content;
  pad();
}

std::string static_busybox() {
  const auto path = find_program("busybox");
  std::string program = path ? read_file(*path, kLargestGuestFile).content : "";
  // A linked program names its loader at its start.
  constexpr std::size_t kElfHeaderBytes = 4096;
  if (!path || program.substr(0, kElfHeaderBytes).find("/ld-") != std::string::npos) {
    throw EnvironmentError({.code = "missing_program",
                            .cause = "the guest needs a statically linked busybox",
                            .fix = "install busybox-static"});
  }
  return program;
}

std::string agent_program() {
  const std::vector<std::string> command = tarball_command(std::string(kGuestAgent));
  if (command.empty()) {
    return read_file("/proc/self/exe", kLargestGuestFile).content;
  }
  std::string script = "#!/bin/sh\nexec";
  for (const std::string& word : command) {
    script += ' ' + shell_word(word);
  }
  return script + " \"$@\"\n";
}

}  // namespace

std::string guest_initramfs(const GuestKernel& kernel) {
  constexpr unsigned kFolder = S_IFDIR | 0755;
  constexpr unsigned kProgram = S_IFREG | 0755;
  std::string archive;
  append_cpio_entry(archive, "bin", kFolder);
  append_cpio_entry(archive, "bin/busybox", kProgram, static_busybox());
  append_cpio_entry(archive, "init", kProgram, fmt::format(kGuestInit, kGuestAgent, kGuestOutbox));
  append_cpio_entry(archive, "railfab", kProgram, agent_program());
  append_cpio_entry(archive, "modules", kFolder);
  for (int order = 0; const fs::path& module : kernel.boot_modules) {
    append_cpio_entry(archive, fmt::format("modules/{:02}-{}", order++, module.filename().string()),
                      kProgram, read_file(module, kLargestGuestFile).content);
  }
  append_cpio_entry(archive, "TRAILER!!!", 0);
  return archive;
}

}  // namespace railfab
