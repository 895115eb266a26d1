#include "front/app/earlier_render.h"

#include <fmt/core.h>

#include <filesystem>

#include "analysis/evidence/log_line.h"
#include "model/fabric/naming.h"
#include "system/os/files.h"
#include "system/os/manifest.h"
#include "system/os/sha256.h"

namespace railfab {
namespace {

// A leaf's routes for every planned path are a few megabytes.
constexpr Bytes kLargestRenderedFile{256 << 20};

/// Down to a subnet's files under opensm/. A device's name is plain.
std::set<std::string> paths_under(const std::filesystem::path& top) {
  std::set<std::string> paths;
  std::error_code failure;
  using Walk = std::filesystem::recursive_directory_iterator;
  for (Walk entry(top, failure); !failure && entry != Walk(); entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (name != plain_name(name) || name == kPatchFolder || entry.depth() >= 2) {
      entry.disable_recursion_pending();
    }
    if (name == plain_name(name) && entry->is_regular_file()) {
      paths.insert(entry->path().lexically_relative(top));
    }
  }
  return paths;
}

/// As git or an editor on Windows may have saved it.
std::string as_rendered(std::string text) {
  text = replace_all(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0),
                     "\r\n", "\n");
  return text.empty() || text.ends_with('\n') ? text : text + '\n';
}

/// Paths are from `inner`, the folder in it that holds the configs.
Manifest manifest_of(const std::filesystem::path& folder, const std::string& inner) {
  Manifest listed;
  if (std::filesystem::exists(folder / kManifestName)) {
    const File file = read_file(folder / kManifestName, kLargestRenderedFile);
    for (auto& [path, hashes] : parse_manifest({file.path, as_rendered(file.content)})) {
      if (path.starts_with(inner)) {
        listed[path.substr(inner.size())] = std::move(hashes);
      }
    }
  }
  return listed;
}

}  // namespace

EarlierRender read_earlier_render(const std::string& folder, const std::vector<File>& later,
                                  Warnings& warnings, Progress& progress) {
  const std::filesystem::path given = folder;
  const std::string inner = std::filesystem::exists(given / "design.json") ? "configs/" : "";
  const std::filesystem::path top = inner.empty() ? given : given / "configs";
  const Manifest listed = manifest_of(given, inner);
  std::set<std::string> paths = listed.empty() ? paths_under(top) : std::set<std::string>{};
  for (const auto& [path, hashes] : listed) {
    paths.insert(path);
  }
  std::set<std::string_view> wanted;
  for (const File& file : later) {
    wanted.insert(file.path);
  }
  EarlierRender earlier{top};
  std::vector<std::string> edited;
  for (const std::string& path : paths) {
    progress.check();
    if (!is_patched_file(path) && !wanted.contains(path)) {
      continue;
    }
    const std::string saved = read_file(top / path, kLargestRenderedFile).content;
    // A list with names that are not ASCII starts with the mark.
    earlier.files.push_back({path, path.ends_with(".csv") ? saved : as_rendered(saved)});
    if (!listed.empty() &&
        !listed.at(path).contains(sha256_of_text(earlier.files.back().content))) {
      edited.push_back(path);
    }
  }
  if (earlier.files.empty()) {
    throw InputError({"not_found",
                      {folder},
                      "this folder has no configs of railfab's",
                      "give --since the folder that 'render' or 'build' wrote, or the old spec"});
  }
  if (!edited.empty()) {
    warnings.push_back(
        {"edited_files",
         {top / edited.front()},
         fmt::format("{} changed since railfab wrote it; the patches take the edits as running, "
                     "and undo them",
                     edited.size() == 1 ? "this file has" : "this file and others have"),
         "to keep an edit, put it in the spec's extra_config"});
  }
  return earlier;
}

}  // namespace railfab
