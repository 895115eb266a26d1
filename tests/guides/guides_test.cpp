// Follows the manual's guides as a user would, on simulated clusters.
//
// A `yaml` block that starts with `# NAME` is saved under that name. In a `console` block, a line
// after `$ ` is run, and must exit 0 unless it ends with `# exits N`. The lines under it must be
// among those that it prints, in order; `...` stands for others.
#include <unistd.h>

#include "core/text.h"
#include "field/site.h"
#include "support/program.h"
#include "support/prometheus_server.h"

namespace railfab {
namespace {

struct GuideCommand {
  std::string line;
  std::vector<std::string> shown;
};

struct GuideBlock {
  std::string language;
  std::vector<std::string> lines;
};

std::vector<GuideBlock> blocks_of_guide(const std::string& name) {
  std::ifstream page(RAILFAB_SOURCE_DIR "/docs/" + name);
  std::vector<GuideBlock> blocks;
  bool is_inside = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      is_inside = !is_inside;
      if (is_inside) {
        blocks.push_back({line.substr(3)});
      }
    } else if (is_inside) {
      blocks.back().lines.push_back(line);
    }
  }
  return blocks;
}

std::vector<GuideCommand> commands_of(const GuideBlock& block) {
  std::vector<GuideCommand> commands;
  for (const std::string& line : block.lines) {
    if (line.starts_with("$ ")) {
      commands.push_back({line.substr(2)});
    } else if (commands.at(commands.size() - 1).line.ends_with('\\')) {
      commands.back().line += '\n' + line;
    } else if (!trim(line).empty() && trim(line) != "...") {
      commands.back().shown.emplace_back(trim(line));
    }
  }
  return commands;
}

class Guide : public Program {
 protected:
  Guide() {
    std::filesystem::create_directory(folder.path(".bin"));
    std::filesystem::create_symlink(RAILFAB_PROGRAM, folder.path(".bin/railfab"));
  }

  /// For a program that needs a real cluster. `$cluster` is the folder of what it would answer.
  void stand_in(const std::string& program, const std::string& script) const {
    const std::string path = folder.write(
        ".bin/" + program,
        fmt::format("#!/bin/sh -e\ncluster='{}'\n{}\n", folder.path(".cluster"), script));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  }

  void follow(const std::string& guide, const std::string& variables = "") const {
    int commands = 0;
    for (const GuideBlock& block : blocks_of_guide(guide)) {
      if (block.language == "yaml") {
        ASSERT_TRUE(block.lines.at(0).starts_with("# ")) << "a file needs a name";
        folder.write(block.lines[0].substr(2), fmt::format("{}\n", fmt::join(block.lines, "\n")));
        continue;
      }
      ASSERT_EQ(block.language, "console") << "no other kind of block is run";
      for (const GuideCommand& command : commands_of(block)) {
        check(command, variables);
        ++commands;
      }
    }
    EXPECT_GT(commands, 0);
  }

 private:
  void check(const GuideCommand& command, const std::string& variables) const {
    // Exported variables last from one command to the next.
    folder.write(".command",
                 fmt::format("touch .env; source .env\n{}\nexport -p >.env", command.line));
    const std::string shell = fmt::format(
        "cd '{}' && PATH=$PWD/.bin:$PATH TZ=UTC {} bash -eo pipefail .command >.out 2>&1",
        folder.path().string(), variables);
    const int status = std::system(shell.c_str());
    const std::string output = folder.read(".out");
    const std::size_t remark = command.line.rfind("# exits ");
    EXPECT_EQ(WEXITSTATUS(status),
              remark == std::string::npos ? 0 : std::stoi(command.line.substr(remark + 8)))
        << command.line << '\n'
        << output;
    const std::vector<std::string> printed = split(output, '\n');
    auto next = printed.begin();
    for (const std::string& line : command.shown) {
      next = std::find(next, printed.end(), line);
      ASSERT_TRUE(next != printed.end()) << command.line << "\ndoes not print\n"
                                         << line << "\nbut\n"
                                         << output;
      ++next;
    }
  }
};

TEST_F(Guide, ChoosesAFabric) { follow("guide-choose.md"); }

TEST_F(Guide, BringsItUp) {
  if (geteuid() != 0 || !std::filesystem::exists("/usr/lib/frr/bgpd") ||
      std::system("unshare --net --mount true") != 0) {
    GTEST_SKIP() << "skipped: the lab needs FRR, and root with the right to make namespaces";
  }
  const std::string spec =
      fmt::format("{}\n", fmt::join(blocks_of_guide("guide-bring-up.md").at(0).lines, "\n"));
  for (const std::string state : {"faulty", "mended"}) {
    field::Site site(1, spec);
    if (state == "faulty") {
      ASSERT_TRUE(plant(site, field::FaultKind::swapped_uplinks));
      ASSERT_TRUE(plant(site, field::FaultKind::acs_on));
    }
    field::gather_evidence(site, [&](const File& file) {
      folder.write(fmt::format(".cluster/{}/{}", state, file.path), file.content);
    });
  }
  stand_in("sudo", R"(exec "$@")");
  stand_in("salloc", "");
  stand_in("sbatch", R"(case "$*" in *--wait*) ;; *) exit ;; esac
                        : "${RAILFAB_SSH:?without it, the job leaves the switches out}"
                        [ -d evidence ] && state=mended || state=faulty
                        cp -rT "$cluster/$state" evidence)");
  follow("guide-bring-up.md");
}

TEST_F(Guide, FindsOutWhyItIsSlow) {
  if (!PrometheusServer::is_installed()) {
    GTEST_SKIP() << "skipped: Prometheus is not installed";
  }
  std::deque<series::Case> cases;
  const series::Case& in_service =
      cases.emplace_back(series::CaseOptions{.seed = 2,
                                             .kind = series::FaultKind::link_speed,
                                             .gpus = 8,
                                             .span = series::Time{2} * 86'400,
                                             .step = 600});
  const PrometheusServer prometheus(folder, cases);
  ASSERT_NE(prometheus.address, "") << folder.read("log");
  folder.write(".cluster/sacct", in_service.sacct);
  stand_in("sacct", R"(cat "$cluster/sacct")");

  field::Site site(1, in_service.spec);
  for (const DeviceId device : site.backend.switches) {
    folder.write(".cluster/" + site.name(device), lldp_neighbours(site, device));
  }
  stand_in("ssh", R"(cat "$cluster/$1")");
  follow("guide-slow.md", "PROMETHEUS=" + prometheus.address);
}

}  // namespace
}  // namespace railfab
