// Users' text stays text in every target, including those added later. One cluster is rendered
// twice, with tame and with hostile text, and each file's reader must find the same structure.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "support/errors.h"
#include "support/rendered.h"

namespace railfab {
namespace {

constexpr auto kHostileTexts = std::to_array<std::string_view>(
    {"$(id)`id`${x}", "a'; id; '", R"(a"; id; "\)", "a b|c&d>e", "../../a", "-rf *", "=1+1", "@a,b",
     "a: {b} #c", "!a [1-2]", "%s{0}{{name}}", "é\u2028\u0085é"});

std::string skeleton_of_json(const nlohmann::json& value) {
  std::multiset<std::string> parts;
  for (const auto& child : value.is_structured() ? value : nlohmann::json::array()) {
    parts.insert(skeleton_of_json(child));
  }
  return fmt::format("{}({})", value.type_name(), fmt::join(parts, ","));
}

std::string skeleton_of_yaml(const YAML::Node& node) {
  std::multiset<std::string> parts;
  for (const auto& child : node) {
    parts.insert(node.IsMap() ? skeleton_of_yaml(child.first) + skeleton_of_yaml(child.second)
                              : skeleton_of_yaml(child));
  }
  return fmt::format("{}({})", static_cast<int>(node.Type()), fmt::join(parts, ","));
}

// The separators outside quotes, and a mark for each cell that a spreadsheet would run.
std::string skeleton_of_csv(std::string_view text) {
  std::string skeleton;
  bool is_quoted = false;
  bool starts_cell = true;
  for (const char c : text) {
    if (c == '"') {
      is_quoted = !is_quoted;
      continue;
    }
    if (starts_cell && std::string_view("=+-@\t\r").find(c) != std::string_view::npos) {
      skeleton += "FORMULA";
    }
    starts_cell = !is_quoted && (c == ',' || c == ';' || c == '\n');
    if (starts_cell) {
      skeleton += c;
    }
  }
  return skeleton;
}

// Every character that could mean something to a shell or a daemon, outside of `inert` text.
std::string skeleton_of_lines(const std::string& text, const std::regex& inert) {
  static const std::regex kWord(R"([A-Za-z0-9_.][-A-Za-z0-9_.]*)");
  // Most lines recur, and regular expressions are slow.
  static std::map<const std::regex*, std::unordered_map<std::string, std::string>> known;
  std::multiset<std::string> lines;
  for (const std::string& line : split(text, '\n')) {
    const auto [entry, is_new] = known[&inert].try_emplace(line);
    if (is_new) {
      entry->second = std::regex_replace(std::regex_replace(line, inert, "w"), kWord, "w");
    }
    lines.insert(entry->second);
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string skeleton_of_file(const std::string& path, const std::string& text) {
  static const std::regex kDotString(R"("([^"\\]|\\.)*")");
  static const std::regex kFrrFreeText("^ *(!|description ).*");
  static const std::regex kComment("(^|; )#.*");
  if (path.ends_with(".json")) {
    return skeleton_of_json(nlohmann::json::parse(text));
  }
  if (path.ends_with(".yaml") || path.ends_with(".yml")) {
    return skeleton_of_yaml(YAML::Load(text));
  }
  if (path.ends_with(".csv")) {
    return skeleton_of_csv(text);
  }
  if (path.ends_with("sysctl.conf")) {
    // There a slash stands for a name's dot.
    return skeleton_of_lines(replace_all(text, "/", "."), kComment);
  }
  const bool is_frr = path.find("/frr") != std::string::npos;
  const auto& free_text = is_frr ? kFrrFreeText : kComment;
  return skeleton_of_lines(
      text, path.ends_with(".dot") || path.ends_with(".prom") ? kDotString : free_text);
}

// By the files' own names, since the devices' folders differ.
std::map<std::string, std::multiset<std::string>> skeletons_of(const Folder& files) {
  static const std::regex kPlainPath(R"(\w[-.\w]*(/\w[-.\w]*)*)");
  std::map<std::string, std::multiset<std::string>> skeletons;
  for (const auto& [path, text] : files) {
    EXPECT_TRUE(std::regex_match(path, kPlainPath)) << path;
    skeletons[path.substr(path.rfind('/') + 1)].insert(skeleton_of_file(path, text));
  }
  return skeletons;
}

struct TextTrial {
  std::string_view backend;
  std::string_view rest;
};

constexpr auto kTextTrials = std::to_array<TextTrial>({
    {"overlay: evpn", ""},
    {"overlay: srv6, load_balancing: srv6", "paths: {headend: nic}"},
    {"technology: infiniband", ""},
    {"os: sonic, switch: sn5600", "inventory: inventory.csv"},
    {"os: cumulus, switch: sn5600", ""},
});

// `text` is in the cluster's name and in every name of the link list that may be free.
Folder rendered_with_text(std::string_view target, const TextTrial& trial, std::string_view text,
                          const std::string& rules = "") {
  const auto cell = [&](std::string_view suffix) {
    return fmt::format("\"{}{}\"", replace_all(std::string(text), "\"", "\"\""), suffix);
  };
  const bool has_own_ports = trial.backend.starts_with("os:");
  const auto port = [&](int number) {
    if (!has_own_ports) {
      return cell(std::to_string(number));
    }
    return trial.backend.starts_with("os: sonic") ? fmt::format("Ethernet{}", 8 * number)
                                                  : fmt::format("swp{}", number);
  };
  std::string links = "a_device,a_port,b_device,b_port,speed\n";
  for (const int side : {1, 2}) {
    const std::string leaf = cell(side == 1 ? "l" : "m");
    links += fmt::format("{},{},{},{},800G\n", side == 1 ? cell("s") : "owned", cell("n"), leaf,
                         port(1));
    links += fmt::format("{},{},{},{},800G\n", leaf, port(2), cell("t"), port(side));
  }
  const std::string spec = fmt::format(
      "name: {}\nservers: {{count: 2, gpus: 1, nic_speed: 800G}}\ntenants: [{{name: a, servers: "
      "owned}}]\n"
      "backend: {{topology: custom, links: links.csv, {}}}\n{}\n{}",
      nlohmann::json(std::string(text) + "\nid\r").dump(), trial.backend, trial.rest, rules);
  return rendered(
      target, spec,
      {{"links.csv", links}, {"inventory.csv", "device,serial,mac\nowned,1,02:00:00:00:00:01\n"}});
}

bool takes_trial(std::string_view target, const TextTrial& trial) {
  return error_of<InfeasibleError>([&] { rendered_with_text(target, trial, "tame"); }) ==
         "no error";
}

TEST(UsersText, ChangesTheStructureOfNoFileOfAnyTarget) {
  for (const Target& target : config_targets()) {
    std::size_t files = 0;
    for (const TextTrial& trial : kTextTrials) {
      if (!takes_trial(target.name, trial)) {
        continue;
      }
      const auto tame = skeletons_of(rendered_with_text(target.name, trial, "tame"));
      files += tame.size();
      for (const std::string_view text : kHostileTexts) {
        SCOPED_TRACE(fmt::format("{}, {}, {}", target.name, trial.backend, text));
        auto hostile = skeletons_of(rendered_with_text(target.name, trial, text));
        EXPECT_EQ(hostile.size(), tame.size());
        for (const auto& [name, skeletons] : tame) {
          EXPECT_TRUE(hostile[name] == skeletons) << name;
        }
      }
    }
    EXPECT_GT(files, 0) << "add a trial that renders " << target.name;
  }
}

TEST(UsersText, TheSkeletonsWouldShowABreakOut) {
  for (const auto& [path, tame, broken] : std::vector<std::array<std::string, 3>>{
           {"a.sh", "ip link set a up", "ip link set $(id) up"},
           {"a.sh", "# a", "# a\nid"},
           {"a.sh", "rm a", "rm -rf"},
           {"a/frr.conf", "hostname a", "hostname a b"},
           {"a.csv", "a,b\n", "a,\"=1\"\n"},
           {"a.yaml", "a: b", "a: {b}"},
           {"a.json", R"({"a": "b"})", R"({"a": "b", "c": ""})"},
           {"a.dot", R"("a";)", R"("a" -- "b";)"}}) {
    EXPECT_NE(skeleton_of_file(path, tame), skeleton_of_file(path, broken)) << broken;
  }
}

// These go into scripts as they are, so the spec's reader must keep them plain.
TEST(UsersText, NamesThatMustBePlainAreRefused) {
  for (const std::string_view text : {"$(id)", "a;id", "a\n!id", "a`id`", "a'b"}) {
    const std::string value = nlohmann::json(text).dump();
    for (const char* section : {"servers: {gpus: 1, names: @}",
                                "servers: {count: 1}\ntenants: [{name: @, servers: gpu001}]",
                                "servers: {count: 1}\nnaming: {server: @}",
                                "servers: {count: 1}\nnccl: {env: {NCCL_DEBUG_FILE: @}}",
                                "servers: {count: 1}\nnccl: {env: {@: 1}}",
                                "servers: {count: 1, gpus: 1}\nhosts: {interfaces: @}",
                                "servers: {count: 1, gpus: 1}\nhosts: {rdma_devices: @}"}) {
      const std::string spec =
          "backend: {switch: {ports: 64, speed: 400G}}\n" + replace_all(section, "@", value);
      EXPECT_THAT(error_of([&] { rendered("hosts", spec); }), HasSubstr("spec.yaml:")) << spec;
    }
  }
}

TEST(UsersText, ADeviceCannotTakeThePlaceOfAFile) {
  EXPECT_THAT(error_of([] {
                rendered("hosts",
                         "servers: {names: nccl.env}\nbackend: {switch: {ports: 64, speed: 400G}}");
              }),
              HasSubstr("would replace the file"));
}

// A new kind of file needs a row in extra_config.cpp.
TEST(ExtraConfig, KnowsEveryFileThatCanTakeLines) {
  std::set<std::string> names;
  for (const Target& target : config_targets()) {
    for (const TextTrial& trial : kTextTrials) {
      if (takes_trial(target.name, trial)) {
        for (const auto& entry : skeletons_of(rendered_with_text(target.name, trial, "tame"))) {
          names.insert(entry.first);
        }
      }
    }
  }
  for (const std::string& name : names) {
    if (!name.ends_with(".csv") && !name.ends_with(".dot") && name != "topology.net") {
      const std::string rule = fmt::format("extra_config: [{{file: {}, lines: x}}]", name);
      EXPECT_EQ(error_of([&] { rendered_with_text("graphviz", kTextTrials[0], "tame", rule); }),
                "no error");
    }
  }
}

}  // namespace
}  // namespace railfab
