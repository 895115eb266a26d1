#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>

#include "analysis/change/switch_patches.h"

namespace railfab {
namespace {

using Tree = nlohmann::json;

constexpr const char* kTreeName = "startup.yaml";
constexpr const char* kDrainPath = "/router/bgp/graceful-shutdown";

/// `budget` counts values, which aliases can multiply.
Tree tree_from(const YAML::Node& node, const File& file, int depth, std::int64_t& budget) {
  if (depth > kDeepestConfig || --budget < 0) {
    refuse_damaged_file({file.path, node.Mark().line + 1}, "nested or repeated too much");
  }
  if (node.IsScalar()) {
    // A bare number or truth value reads the same in JSON.
    const Tree bare = Tree::parse(node.Tag() == "?" ? node.Scalar() : "", nullptr, false);
    return bare.is_number() || bare.is_boolean() ? bare : Tree(node.Scalar());
  }
  Tree tree = node.IsSequence() ? Tree::array() : Tree::object();
  for (const auto& child : node) {
    if (node.IsSequence()) {
      tree.push_back(tree_from(child, file, depth + 1, budget));
    } else {
      tree[child.first.Scalar()] = tree_from(child.second, file, depth + 1, budget);
    }
  }
  return tree;
}

Tree undrained_tree(const DeviceSetup& setup) {
  const std::string& text = text_of(setup.files, kTreeName);
  return text.empty() ? Tree::object() : Tree::parse(text);
}

Tree tree_of(const DeviceSetup& setup) {
  Tree tree = undrained_tree(setup);
  if (setup.is_drained) {
    tree[Tree::json_pointer(kDrainPath)] = "on";
  }
  return tree;
}

/// Takes a branch out of the tree. Null if there is none.
Tree cut(Tree& tree, const std::string& path) {
  const Tree::json_pointer pointer(path);
  if (!tree.contains(pointer)) {
    return {};
  }
  Tree branch = std::move(tree[pointer]);
  tree[pointer.parent_pointer()].erase(pointer.back());
  return branch;
}

// A top-level branch holds the switch's own settings too, so it is never unset whole.
Tree to_unset(const Tree& from, const Tree& to, bool is_top) {
  Tree unset = Tree::object();
  for (const auto& [key, branch] : from.items()) {
    const Tree kept = to.value(key, is_top ? Tree::object() : Tree());
    if (kept.is_null()) {
      unset[key] = nullptr;
    } else if (branch.is_object() && kept.is_object()) {
      if (Tree inner = to_unset(branch, kept, false); !inner.empty()) {
        unset[key] = std::move(inner);
      }
    }
  }
  return unset;
}

Tree to_set(const Tree& from, const Tree& to) {
  Tree set = Tree::object();
  for (const auto& [key, branch] : to.items()) {
    const Tree earlier = from.value(key, Tree());
    if (!branch.is_object() || !earlier.is_object()) {
      if (branch != earlier) {
        set[key] = branch;
      }
    } else if (Tree inner = to_set(earlier, branch); !inner.empty()) {
      set[key] = std::move(inner);
    }
  }
  return set;
}

// JSON's scalars are YAML's too, and their quotes keep `on` a word.
void append_yaml(std::string& yaml, const Tree& tree, std::size_t indent) {
  for (const auto& [key, branch] : tree.items()) {
    yaml.append(indent, ' ').append(Tree(key).dump()) += ':';
    if (branch.is_object() && !branch.empty()) {
      yaml += '\n';
      append_yaml(yaml, branch, indent + 2);
    } else {
      yaml += branch.is_null() ? "\n" : ' ' + branch.dump() + '\n';
    }
  }
}

PortFacts nvue_port_facts(Tree port) {
  PortFacts facts;
  const Tree peer = cut(port, "/description");
  facts.peer = peer.is_string() ? peer.get<std::string>() : "";
  const Tree addresses = cut(port, "/ip/address");
  for (const auto& address : addresses.items()) {
    facts.addresses.insert(address.key());
  }
  facts.tenant = cut(port, "/ip/vrf").dump() + cut(port, "/bridge").dump();
  cut(port, "/ip");
  facts.link = port.dump();
  return facts;
}

}  // namespace

void read_cumulus_setup(const File& startup, DeviceSetup& setup) {
  Tree document;
  try {
    std::int64_t budget = std::ssize(startup.content);
    document = tree_from(YAML::Load(startup.content), startup, 0, budget);
  } catch (const YAML::Exception& error) {
    refuse_damaged_file({startup.path, error.mark.line + 1}, "not YAML: " + error.msg);
  }
  if (!document.contains(Tree::json_pointer(std::string("/0/set") + kDrainPath))) {
    refuse_damaged_file({startup.path}, "not NVUE's 'set' with a BGP router");
  }
  Tree& tree = document[Tree::json_pointer("/0/set")];
  setup.is_drained = std::exchange(tree[Tree::json_pointer(kDrainPath)], "off") == "on";
  setup.files[kTreeName] = tree.dump();
}

TrafficFacts cumulus_facts(const DeviceSetup& setup) {
  Tree tree = undrained_tree(setup);
  TrafficFacts facts;
  const Tree interfaces = cut(tree, "/interface");
  for (const auto& [name, port] : interfaces.items()) {
    if (port.contains(Tree::json_pointer("/link/state/up"))) {
      facts.ports[name] = nvue_port_facts(port);
    }
  }
  facts.settings["its loopback changes"] = interfaces.contains("lo") ? interfaces["lo"].dump() : "";
  facts.settings["switchd restarts for the new hash, which resets every port"] =
      cut(tree, "/system/forwarding").dump();
  facts.settings["the ASN or router ID changes, which resets every session"] =
      cut(tree, "/router/bgp").dump();
  facts.settings["the settings of BGP sessions change, which can reset them"] =
      cut(tree, "/vrf/default/router/bgp/peer-group").dump();
  // Filters, neighbours, VRFs and VLANs come and go with the ports that use them.
  for (const char* harmless : {"/router/policy", "/vrf", "/bridge"}) {
    cut(tree, harmless);
  }
  for (const auto& [name, branch] : tree.items()) {
    facts.settings[fmt::format("NVUE's {} changes, which can disturb any port", in_quotes(name))] =
        branch.dump();
  }
  return facts;
}

void write_cumulus_patch(const DeviceSetup& from, const DeviceSetup& to, PatchScript& script) {
  const Tree before = tree_of(from);
  const Tree after = tree_of(to);
  std::string yaml;
  for (const auto& [verb, tree] :
       {std::pair("unset", to_unset(before, after, true)), {"set", to_set(before, after)}}) {
    if (!tree.empty()) {
      yaml += fmt::format("- {}:\n", verb);
      append_yaml(yaml, tree, 4);
    }
  }
  if (!yaml.empty()) {
    // NVUE takes only a full path.
    script.run(fmt::format("nv config patch \"$PWD/{}\"\nnv config apply -y\nnv config save\n",
                           script.attach("yaml", yaml)));
  }
}

}  // namespace railfab
