// What the rendered scripts leave in a kernel, as items that can be changed one by one.
#pragma once
#include <array>

#include "analysis/change/patch_script.h"

namespace railfab {

/// In the order that a device runs them.
constexpr auto kKernelScripts =
    std::to_array<std::string_view>({"links.sh", "network.sh", "overlay.sh", "srv6.sh"});

struct KernelItem {
  enum class Kind { device, port, master, address, route, planned_route, filter, other };

  Kind kind = Kind::other;
  /// Items with the same key replace each other.
  std::string key;
  /// The interface that it makes, sets or uses.
  std::string interface;
  /// The line that starts its `ip -batch`. Empty where `text` and `undo` are sh.
  std::string batch;
  std::string text;
  /// Empty where it goes with its interface.
  std::string undo;
};

struct ScriptSetup {
  std::vector<KernelItem> items;
  /// The other lines, which are safe to run again: sysctls, and the spec's own.
  std::vector<std::string> rest;
};

using KernelSetup = std::array<ScriptSetup, kKernelScripts.size()>;

KernelSetup read_kernel_setup(const FileTexts& files);

/// Lines of sh that touch only what differs.
std::string kernel_commands(const KernelSetup& from, const KernelSetup& to);

/// Whether each one's devices and routes can be there beside the other's.
bool can_overlap(const KernelSetup& a, const KernelSetup& b);

/// `own`, with those items of `other` that move no traffic by being there.
KernelSetup widened(const KernelSetup& own, const KernelSetup& other);

/// The word after `word` in a command; empty if there is none.
std::string word_after(std::string_view command, std::string_view word);

}  // namespace railfab
