#include "system/os/output_plan.h"

#include <fmt/format.h>
#include <unistd.h>

#include "system/os/files.h"
#include "system/os/os_error.h"
#include "system/os/sha256.h"

namespace railfab {
namespace {

[[noreturn]] void throw_in_the_way(const fs::path& path) {
  throw InputError({.code = "in_the_way",
                    .where = {path},
                    .cause = "this is in the way of the output, and railfab did not write it",
                    .fix = "move it away, or choose another output folder"});
}

/// Found out later, this would stop an update in place halfway.
void require_writable(const fs::path& folder) {
  if (access(folder.c_str(), W_OK) != 0) {
    throw_os_error("write in it", folder);
  }
}

bool lists_hash(const Manifest& manifest, const std::string& path, const std::string& hash) {
  const auto entry = manifest.find(path);
  return entry != manifest.end() && entry->second.contains(hash);
}

// `render` has a folder for each device, so there may be thousands.
std::string some_of(const std::set<std::string>& names) {
  constexpr std::size_t kMostNamed = 8;
  const auto last = std::ranges::next(names.begin(), kMostNamed, names.end());
  const std::string first = fmt::format("{}", fmt::join(names.begin(), last, ", "));
  return last == names.end() ? first
                             : fmt::format("{} and {} more", first, names.size() - kMostNamed);
}

class OutputPlanner {
 public:
  OutputPlanner(fs::path folder, Manifest after)
      : folder_(std::move(folder)), plan_{.after = std::move(after)} {}

  OutputPlan run(Progress& progress) && {
    read_manifest();
    double done = 0;
    for (const auto& [path, hashes] : plan_.before) {
      progress.report("checking the old output", done++ / static_cast<double>(plan_.before.size()));
      classify_listed(path);
    }
    for (const auto& [path, hashes] : plan_.after) {
      make_way_for(path);
    }
    for (const std::string& path : edited_) {
      warn_of_edit(path);
    }
    warn_of_removals();
    return std::move(plan_);
  }

 private:
  fs::file_status status_of(const std::string& path) const {
    return fs::symlink_status(folder_ / path);
  }

  void read_manifest() {
    const fs::path path = folder_ / kManifestName;
    const fs::file_status status = fs::symlink_status(path);
    if (is_regular_file(status)) {
      plan_.before = parse_manifest(read_file(path, Bytes{1 << 30}));
    } else if (exists(status)) {
      throw_in_the_way(path);
    }
  }

  void classify_listed(const std::string& path) {
    for (const std::string& above : folders_above(path)) {
      if (!plan_.own_folders.contains(above) && !is_directory(status_of(above))) {
        return;  // Gone, or a symbolic link, which may lead anywhere.
      }
      plan_.own_folders.insert(above);
    }
    const fs::file_status status = status_of(path);
    if (!exists(status) || is_directory(status)) {
      return;
    }
    const std::string hash = is_regular_file(status) ? sha256_of_file(folder_ / path) : "";
    // An edit that the new output also makes is not lost by overwriting it.
    const bool own = lists_hash(plan_.before, path, hash) || lists_hash(plan_.after, path, hash);
    (own ? plan_.own_files : edited_).insert(path);
    if (own) {
      require_writable((folder_ / path).parent_path());
    }
  }

  void make_way_for(const std::string& path) {
    for (const std::string& above : folders_above(path)) {
      if (!is_directory(status_of(above))) {
        vacate(above);
        return;
      }
      require_writable(folder_ / above);
    }
    vacate(path);
  }

  void vacate(const std::string& path) {
    if (edited_.contains(path)) {
      plan_.set_aside[path] = free_edited_name(folder_, path, plan_.after);
    } else if (exists(status_of(path))) {
      require_own(path);
    }
  }

  void require_own(const std::string& path) const {
    if (plan_.own_folders.contains(path)) {
      for (const fs::path& child : fs::directory_iterator(folder_ / path)) {
        require_own(path / child.filename());
      }
    } else if (!plan_.own_files.contains(path)) {
      throw_in_the_way(folder_ / path);
    }
  }

  // As when `design` follows `build`. A switch that has gone from configs/ is no surprise.
  void warn_of_removals() {
    std::set<std::string> removed;
    for (const std::string& path : plan_.own_files) {
      const std::string top = path.substr(0, path.find('/'));
      const auto kept = plan_.after.lower_bound(top == path ? top : top + '/');
      if (kept == plan_.after.end() || kept->first.substr(0, kept->first.find('/')) != top) {
        removed.insert(top);
      }
    }
    if (!removed.empty()) {
      plan_.warnings.push_back(
          {"removed_output",
           {folder_},
           fmt::format("this run does not write {}, so the earlier output there is removed",
                       some_of(removed)),
           "give each command its own folder to keep both"});
    }
  }

  void warn_of_edit(const std::string& path) {
    Diagnostic warning{.code = "edited_output",
                       .where = {folder_ / path},
                       .cause = "this file was edited, so it stays, though it is no longer output",
                       .fix = "remove it if you do not need it"};
    if (const auto moved = plan_.set_aside.find(path); moved != plan_.set_aside.end()) {
      warning.cause = fmt::format("this file was edited; the edited one is now {}", moved->second);
      warning.fix = "make the change in the spec, then remove the edited file";
    }
    plan_.warnings.push_back(std::move(warning));
  }

  fs::path folder_;
  OutputPlan plan_;
  std::set<std::string> edited_;
};

}  // namespace

OutputPlan plan_output(const fs::path& folder, Manifest after, Progress& progress) {
  return OutputPlanner(folder, std::move(after)).run(progress);
}

std::string free_edited_name(const fs::path& folder, const std::string& path,
                             const Manifest& after) {
  std::string name = path + ".edited";
  for (int number = 2; after.contains(name) || exists(symlink_status(folder / name)); ++number) {
    name = fmt::format("{}.edited.{}", path, number);
  }
  return name;
}

}  // namespace railfab
