#include "analysis/change/patch_script.h"

#include <fmt/core.h>

namespace railfab {

std::string PatchScript::attach(std::string_view extension, std::string content) {
  std::string name = fmt::format("{}.{}", direction_, extension);
  for (int number = 2; attached_.contains(name); ++number) {
    name = fmt::format("{}-{}.{}", direction_, number, extension);
  }
  attached_.emplace(name, std::move(content));
  return name;
}

std::vector<File> PatchScript::files(std::string_view device) const {
  std::vector<File> files;
  if (!commands_.empty()) {
    files.push_back({script_name(),
                     fmt::format("#!/bin/sh\n# Written by railfab. Run it as root on {}.\nset -eu\n"
                                 "cd \"$(dirname \"$0\")\"\n\n{}",
                                 printable(device), commands_)});
  }
  for (const auto& [name, content] : attached_) {
    files.push_back({name, content});
  }
  return files;
}

const std::string& text_of(const FileTexts& files, std::string_view name) {
  static const std::string kNone;
  const auto found = files.find(name);
  return found == files.end() ? kNone : found->second;
}

}  // namespace railfab
