#include "analysis/change/change_plan.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "analysis/change/frr_patch.h"
#include "analysis/evidence/frr_config.h"
#include "support/dice.h"
#include "support/errors.h"
#include "support/rendered.h"

namespace railfab {
namespace {

using ::testing::Contains;

struct RenderedSpec {
  explicit RenderedSpec(const std::string& spec, const std::string& inventory = "")
      : cluster(read_spec(
                    {"spec.yaml", spec}, {},
                    [&](const Text& path, Bytes /*limit*/) { return File{path.value, inventory}; }),
                warnings),
        deployment(cluster, warnings),
        files(render_targets(deployment.plans(), {}, warnings, progress)) {}

  ChangePlan since(const std::vector<File>& earlier) {
    return plan_change({"old", earlier}, files, deployment.plans(), "spec.yaml", warnings,
                       progress);
  }
  const std::string& text(const std::string& path) const {
    return std::ranges::find(files, path, &File::path)->content;
  }

  Warnings warnings;
  Progress progress;
  Cluster cluster;
  Deployment deployment;
  std::vector<File> files;
};

// Two servers a leaf, and two spines.
std::string changing_spec(int servers, const std::string& keys = "", const std::string& rest = "") {
  return fmt::format(
      "servers: {{count: {}, max_count: 8, gpus: 1, nics: 1, nic_speed: 400G}}\n"
      "backend: {{topology: fat-tree, switch: {{ports: 4, speed: 400G}}, tiers: 2, {}}}\n{}",
      servers, keys, rest);
}

ChangePlan change_between(const std::string& old_spec, const std::string& new_spec) {
  return RenderedSpec(new_spec).since(RenderedSpec(old_spec).files);
}

/// A step that drops traffic has a mark.
std::vector<std::string> outline_of_plan(const ChangePlan& plan) {
  std::vector<std::string> lines;
  lines.reserve(plan.steps.size());
  for (const ChangeStep& step : plan.steps) {
    lines.push_back(step.action + ' ' + step.device + (step.apply.drops.empty() ? "" : "!"));
  }
  return lines;
}

std::string all_text_of(const PatchScript& script) {
  std::string text = fmt::format("{}\n", fmt::join(script.by_hand, "\n"));
  for (const File& file : script.files("it")) {
    text += file.content;
  }
  return text;
}

std::string tenants_with_gpu002_in(char tenant) {
  return fmt::format(
      "tenants: [{{name: a, servers: 'gpu[001,003{}]'}}, {{name: b, servers: 'gpu[004{}]'}}]",
      tenant == 'a' ? ",002" : "", tenant == 'b' ? ",002" : "");
}

TEST(ChangePlan, NoChangeGivesNoStep) {
  for (const char* keys : {"overlay: srv6, load_balancing: srv6", "os: sonic", "os: cumulus",
                           "technology: infiniband"}) {
    EXPECT_THAT(change_between(changing_spec(4, keys), changing_spec(4, keys, "name: other")).steps,
                IsEmpty());
  }
}

TEST(ChangePlan, NewDevicesComeFirstAndOldOnesGoLast) {
  for (const char* keys :
       {"os: linux", "os: sonic", "os: cumulus", "peering: numbered, ip: both"}) {
    SCOPED_TRACE(keys);
    EXPECT_THAT(outline_of_plan(change_between(changing_spec(4, keys), changing_spec(5, keys))),
                ElementsAre("add leaf03", "add gpu005", "prepare spine01", "prepare spine02"));
    EXPECT_THAT(
        outline_of_plan(change_between(changing_spec(5, keys), changing_spec(4, keys))),
        ElementsAre("clean-up spine01!", "clean-up spine02!", "remove gpu005!", "remove leaf03!"));
  }
}

TEST(ChangePlan, ADrainIsOneLineAndItsRollbackEndsIt) {
  const std::string drained = changing_spec(4, "", "paths: {drain: spine02}");
  const ChangePlan plan = change_between(changing_spec(4), drained);
  ASSERT_THAT(outline_of_plan(plan), ElementsAre("drain spine02"));
  EXPECT_THAT(all_text_of(plan.steps[0].apply),
              HasSubstr("router bgp 4202000001\n bgp graceful-shutdown\nexit\n"));
  EXPECT_THAT(all_text_of(plan.steps[0].rollback), HasSubstr(" no bgp graceful-shutdown\n"));
  EXPECT_THAT(outline_of_plan(change_between(drained, changing_spec(4))),
              ElementsAre("restore spine02"));
}

TEST(ChangePlan, ASpineIsDrainedRoundARiskyChangeAndALeafIsFlagged) {
  const auto with_line_on = [](const char* device) {
    return outline_of_plan(change_between(
        changing_spec(4), changing_spec(4, "",
                                        fmt::format("extra_config: [{{file: frr.conf, devices: {}, "
                                                    "lines: neighbor FABRIC password x}}]",
                                                    device))));
  };
  EXPECT_THAT(with_line_on("spine01"),
              ElementsAre("drain spine01", "change spine01", "restore spine01"));
  EXPECT_THAT(with_line_on("leaf01"), ElementsAre("change leaf01!"));
}

TEST(ChangePlan, WhatBreaksBothEndsOfALinkIsFlaggedOnEverySystem) {
  for (const std::string os : {"os: linux", "os: sonic", "os: cumulus"}) {
    for (const auto& [keys, rest] : {std::pair(", switch_mtu: 9100", ""),
                                     {", peering: numbered", ""},
                                     {"", "addressing: {asns: 64512-65000}"}}) {
      EXPECT_THAT(
          outline_of_plan(change_between(changing_spec(4, os), changing_spec(4, os + keys, rest))),
          AllOf(Contains("change spine01!"), Contains("change leaf02!")))
          << os << keys << rest;
    }
  }
}

TEST(ChangePlan, MovingAServerRestartsNothingAndFlagsOnlyItsPorts) {
  for (const char* keys : {"overlay: evpn", "overlay: evpn-bridged", "overlay: srv6",
                           "overlay: evpn, os: sonic", "overlay: evpn-bridged, os: sonic",
                           "overlay: evpn, os: cumulus", "overlay: evpn-bridged, os: cumulus"}) {
    for (const auto& [from, to] : {std::pair('a', 'b'), {'b', 'a'}}) {
      SCOPED_TRACE(fmt::format("{}, to {}", keys, to));
      const ChangePlan plan = change_between(changing_spec(4, keys, tenants_with_gpu002_in(from)),
                                             changing_spec(4, keys, tenants_with_gpu002_in(to)));
      std::vector<std::string> drops;
      for (const ChangeStep& step : plan.steps) {
        EXPECT_THAT(step.device, HasSubstr("leaf"));
        EXPECT_THAT(step.apply.by_hand, IsEmpty());
        const std::string text = all_text_of(step.apply) + all_text_of(step.rollback);
        // The other server's port, and the uplinks.
        for (const char* word : {"restart", "reload", "flush", "dev swp1", "\"swp1\":", "Ethernet0",
                                 "swp3", "neighbor"}) {
          EXPECT_THAT(replace_all(text, "nd-neighbor", ""), Not(HasSubstr(word)));
        }
        std::ranges::copy(step.apply.drops, std::back_inserter(drops));
      }
      EXPECT_THAT(drops, ElementsAre(HasSubstr("the ports to gpu002 change tenant")));
    }
  }
}

TEST(ChangePlan, OpenSmTakesNewPartitionsWithoutARestart) {
  const char* keys = "technology: infiniband";
  const ChangePlan plan = change_between(changing_spec(4, keys, tenants_with_gpu002_in('a')),
                                         changing_spec(4, keys, tenants_with_gpu002_in('b')));
  ASSERT_THAT(outline_of_plan(plan), ElementsAre("change opensm-backend!"));
  EXPECT_THAT(all_text_of(plan.steps[0].apply),
              AllOf(HasSubstr("partitions.conf"), HasSubstr("-HUP"), Not(HasSubstr("restart"))));
  EXPECT_THAT(outline_of_plan(change_between(changing_spec(4, keys, tenants_with_gpu002_in('a')),
                                             changing_spec(5, keys, tenants_with_gpu002_in('a')))),
              ElementsAre("change opensm-backend"));
}

TEST(ChangePlan, AnotherSystemHasNoLivePatch) {
  const ChangePlan plan = change_between(changing_spec(4), changing_spec(4, "os: cumulus"));
  ASSERT_THAT(outline_of_plan(plan), Contains("change leaf01!"));
  EXPECT_THAT(plan.steps[0].apply.drops, ElementsAre(HasSubstr("no live patch")));
}

std::string random_changing_spec(Dice& dice, const std::string& os) {
  const char* overlay = dice.pick({"none", "evpn", "evpn-bridged"});
  const std::string keys =
      fmt::format("os: {}, overlay: {}, {}", os, overlay,
                  dice.pick({"mtu: 4200", "peering: numbered", "ip: both", "bfd: off"}));
  const std::string tenants = tenants_with_gpu002_in(dice.pick({'a', 'b'}));
  const char* drain = dice.pick({"", "\npaths: {drain: spine01}"});
  return changing_spec(dice.between(4, 7), keys, tenants + drain);
}

/// Leaf01's and spine01's patches of this extension must lead from one spec's `name` to the other's
/// and back, when `apply` reads them.
template <class Read, class Apply>
void expect_patches_to_arrive(const std::string& os, const std::string& name, Read read,
                              Apply apply) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const RenderedSpec before(random_changing_spec(dice, os));
    RenderedSpec after(random_changing_spec(dice, os));
    const ChangePlan plan = after.since(before.files);
    for (const std::string device : {"leaf01", "spine01"}) {
      const std::string path = fmt::format("{}/{}", device, name);
      auto config = read(before.text(path));
      const auto run = [&](const ChangeStep& step, const PatchScript& script) {
        std::vector<File> files = script.files(device);
        // apply.json comes before apply-2.json.
        std::ranges::sort(files, {}, [](const File& file) { return file.path.size(); });
        for (const File& file : files) {
          if (step.device == device && file.path.ends_with(name.substr(name.find('.')))) {
            apply(config, file.content);
          }
        }
      };
      for (const ChangeStep& step : plan.steps) {
        run(step, step.apply);
      }
      EXPECT_EQ(config, read(after.text(path))) << device;
      for (const ChangeStep& step : std::views::reverse(plan.steps)) {
        run(step, step.rollback);
      }
      EXPECT_EQ(config, read(before.text(path))) << device;
    }
  }
}

TEST(ChangePlan, SonicsPatchesLeadThereAndBack) {
  expect_patches_to_arrive(
      "sonic", "config_db.json",
      [](const std::string& text) { return nlohmann::json::parse(text); },
      [](nlohmann::json& tables, const std::string& patch) {
        const nlohmann::json earlier =
            std::exchange(tables, tables.patch(nlohmann::json::parse(patch)));
        for (const auto& [table, rows] : tables.items()) {
          EXPECT_FALSE(rows.empty()) << table;
          for (const auto& [key, row] : rows.items()) {
            if (table == "INTERFACE" && earlier.contains(table) && earlier[table].contains(key)) {
              EXPECT_EQ(row.value("vrf_name", ""), earlier[table][key].value("vrf_name", ""))
                  << key;
            }
          }
        }
      });
}

/// As the words of `nv set`, and their values.
using NvueWords = std::map<std::string, std::string>;

void add_nvue_words(const YAML::Node& node, const std::string& path, NvueWords& words) {
  if (!node.IsMap() || node.size() == 0) {
    words[path] = node.IsScalar() ? node.Scalar() : "";
    return;
  }
  for (const auto& child : node) {
    add_nvue_words(child.second, path + child.first.Scalar() + ' ', words);
  }
}

void run_nvue_patch(NvueWords& config, const std::string& patch) {
  for (const YAML::Node& operation : YAML::Load(patch)) {
    if (operation["set"]) {
      add_nvue_words(operation["set"], "", config);
      continue;
    }
    NvueWords unset;
    add_nvue_words(operation["unset"], "", unset);
    for (const auto& path : unset) {
      EXPECT_GT(
          std::erase_if(config, [&](const auto& own) { return own.first.starts_with(path.first); }),
          0);
    }
  }
}

TEST(ChangePlan, CumulusPatchesLeadThereAndBack) {
  expect_patches_to_arrive(
      "cumulus", "startup.yaml",
      [](const std::string& text) {
        NvueWords config;
        run_nvue_patch(config, text);
        return config;
      },
      run_nvue_patch);
}

TEST(ChangePlan, ADamagedOldFileIsNamed) {
  for (const auto& [keys, path] : {std::pair("os: sonic", "leaf01/config_db.json"),
                                   {"os: cumulus", "leaf01/startup.yaml"},
                                   {"os: linux", "leaf01/frr.conf"}}) {
    for (const char* damage : {"", "{", "[1]", "- set: 3"}) {
      RenderedSpec spec(changing_spec(4, keys));
      std::vector<File> old = spec.files;
      std::ranges::find(old, path, &File::path)->content = damage;
      EXPECT_THAT(error_of([&] { spec.since(old); }), HasSubstr(std::string("old/") + path));
    }
  }
}

TEST(ChangePlan, ANewRowReplacesTheBox) {
  const std::string spec = changing_spec(4, "os: sonic", "inventory: inventory.csv");
  const std::string rows =
      "device,serial,mac\nleaf01,A1,02:00:00:00:00:01\nspine01,B1,02:00:00:00:00:02\n";
  const RenderedSpec before(spec, rows);
  const auto after = [&](const char* from, const char* to) {
    return RenderedSpec(spec, replace_all(rows, from, to)).since(before.files);
  };
  const ChangePlan plan = after("A1,02:00:00:00:00:01", "A2,02:00:00:00:00:03");
  ASSERT_THAT(outline_of_plan(plan),
              ElementsAre("provision dnsmasq", "drain leaf01", "replace leaf01!", "verify leaf01",
                          "restore leaf01"));
  EXPECT_THAT(
      all_text_of(plan.steps[1].apply),
      AllOf(HasSubstr("nodename='gpu[001-002]' state=drain"), HasSubstr(" bgp graceful-shutdown")));
  EXPECT_THAT(all_text_of(plan.steps[3].apply), AllOf(HasSubstr("-- A2 "), HasSubstr("-ge 2 ]")));
  EXPECT_THAT(outline_of_plan(after("B1", "B2")),
              ElementsAre("drain spine01", "replace spine01", "verify spine01", "restore spine01"));
  EXPECT_THAT(outline_of_plan(after(":02\n", ":09\n")), ElementsAre("provision dnsmasq"));
  EXPECT_THAT(outline_of_plan(after("02:00:00:00:00:01", "0200.0000.0001")), IsEmpty());
}

std::string frr_patch_text(const std::string& from, const std::string& to) {
  const FrrPatch patch = frr_patch(read_frr_config({"a", from}), read_frr_config({"b", to}));
  return patch.before + "--\n" + patch.after;
}

TEST(FrrPatch, AnEntryOfAPrefixListIsReplacedWithoutAGap) {
  EXPECT_EQ(frr_patch_text("ip prefix-list A seq 10 permit 10.0.0.0/28\n",
                           "ip prefix-list A seq 10 permit 10.0.0.0/27\n"),
            "--\nip prefix-list A seq 10 permit 10.0.0.0/27\n");
}

TEST(FrrPatch, AVrfLosesItsVniFirstAndItsNameLast) {
  EXPECT_EQ(frr_patch_text(
                "vrf red\n vni 7\nrouter bgp 1\nrouter bgp 1 vrf red\n bgp router-id 1.1.1.1\n",
                "router bgp 1\n"),
            "vrf red\n no vni 7\nexit\nno router bgp 1 vrf red\n--\nno vrf red\n");
}

}  // namespace
}  // namespace railfab
