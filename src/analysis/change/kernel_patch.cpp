#include <fmt/format.h>

#include <ranges>
#include <set>
#include <unordered_map>

#include "analysis/change/kernel_setup.h"

namespace railfab {
namespace {

using Kind = KernelItem::Kind;

class ItemIndex {
 public:
  explicit ItemIndex(const KernelSetup& setup) {
    for (const ScriptSetup& script : setup) {
      for (const KernelItem& item : script.items) {
        by_key_.emplace(item.key, &item);
      }
    }
  }
  const KernelItem* find(const KernelItem& like) const {
    const auto found = by_key_.find(like.key);
    return found == by_key_.end() ? nullptr : found->second;
  }
  bool has_same(const KernelItem& item) const {
    const KernelItem* own = find(item);
    return own != nullptr && own->text == item.text;
  }

 private:
  std::unordered_map<std::string_view, const KernelItem*> by_key_;
};

/// Joins commands of one `ip -batch` that follow one another.
class BatchWriter {
 public:
  void add(const std::string& batch, const std::string& command) {
    if (batch != open_) {
      text_ += open_.empty() ? "" : "EOF\n";
      text_ += batch.empty() ? "" : batch + '\n';
      open_ = batch;
    }
    text_ += batch.empty() ? command : command + '\n';
  }
  std::string finish() {
    add("", "");
    return std::move(text_);
  }

 private:
  std::string open_;
  std::string text_;
};

class KernelPatcher {
 public:
  KernelPatcher(const KernelSetup& from, const KernelSetup& to)
      : from_(from), to_(to), running_(from), wanted_(to) {}

  std::string write() {
    // First, so that a port never is in a VRF that has no filter.
    for (const ScriptSetup& script : to_) {
      for (const KernelItem& item : script.items) {
        if (item.kind == Kind::filter && !running_.has_same(item)) {
          out_.add("", item.text);
        }
      }
    }
    for (const ScriptSetup& script : std::views::reverse(from_)) {
      for (const KernelItem& item : std::views::reverse(script.items)) {
        remove_if_unwanted(item);
      }
    }
    for (std::size_t i = 0; i < to_.size(); ++i) {
      add_script(from_[i], to_[i]);
    }
    const std::string text = out_.finish();
    return text.find("$(absent ") == std::string::npos
               ? text
               : "absent() { [ ! -e \"/proc/sys/net/ipv4/conf/$1\" ]; }\n" + text;
  }

 private:
  void remove_if_unwanted(const KernelItem& item) {
    if (wanted_.has_same(item)) {
      return;
    }
    if (item.kind == Kind::device || item.kind == Kind::master || item.kind == Kind::address) {
      disturbed_.insert(item.interface);
    }
    if (item.undo.empty() || (wanted_.find(item) != nullptr && item.kind != Kind::device)) {
      return;
    }
    // The kernel may have dropped it already, with a link that went down.
    out_.add(
        item.batch.empty() ? "" : replace_all(item.batch, "-batch", "-force -batch") + " || true",
        item.undo);
  }

  // A port that changes its VRF or loses an address loses its routes too.
  bool needs_setting(const KernelItem& item) {
    if (!running_.has_same(item)) {
      if (item.kind == Kind::master) {
        disturbed_.insert(item.interface);
      }
      return item.kind != Kind::filter;
    }
    return item.kind != Kind::port && !item.batch.empty() && disturbed_.contains(item.interface);
  }

  void add_script(const ScriptSetup& from, const ScriptSetup& to) {
    for (const KernelItem& item : to.items) {
      if (needs_setting(item)) {
        out_.add(item.batch, item.text);
      }
    }
    if (from.rest != to.rest && !to.rest.empty()) {
      out_.add("", fmt::format("(\n{}\n)\n", fmt::join(to.rest, "\n")));
    }
  }

  const KernelSetup& from_;
  const KernelSetup& to_;
  const ItemIndex running_;
  const ItemIndex wanted_;
  std::set<std::string> disturbed_;
  BatchWriter out_;
};

/// How each device is made, by its routing table if it has one, or else by its name.
std::map<std::string, std::string> made_devices(const KernelSetup& setup) {
  std::map<std::string, std::string> devices;
  for (const ScriptSetup& script : setup) {
    for (const KernelItem& item : script.items) {
      if (item.kind == Kind::device) {
        const std::string table = word_after(item.text, "table");
        devices[table.empty() ? item.interface : table] = item.text;
      }
    }
  }
  return devices;
}

}  // namespace

std::string kernel_commands(const KernelSetup& from, const KernelSetup& to) {
  return KernelPatcher(from, to).write();
}

bool can_overlap(const KernelSetup& a, const KernelSetup& b) {
  const auto others = made_devices(b);
  return std::ranges::equal(a, b, {}, &ScriptSetup::rest, &ScriptSetup::rest) &&
         std::ranges::all_of(made_devices(a), [&](const auto& device) {
           const auto other = others.find(device.first);
           return other == others.end() || other->second == device.second;
         });
}

KernelSetup widened(const KernelSetup& own, const KernelSetup& other) {
  // A tenant's port waits for the filter that names it.
  std::set<std::string> tenants_ports;
  for (const ScriptSetup& script : other) {
    for (const KernelItem& item : script.items) {
      if (item.kind == Kind::master) {
        tenants_ports.insert(item.interface);
      }
    }
  }
  const ItemIndex known(own);
  KernelSetup wide = own;
  for (std::size_t i = 0; i < wide.size(); ++i) {
    std::ranges::copy_if(
        other[i].items, std::back_inserter(wide[i].items), [&](const KernelItem& item) {
          return known.find(item) == nullptr && item.kind != Kind::filter &&
                 item.kind != Kind::planned_route && !tenants_ports.contains(item.interface);
        });
  }
  return wide;
}

}  // namespace railfab
