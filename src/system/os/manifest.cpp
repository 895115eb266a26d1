#include "system/os/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.h"

namespace railfab {

Manifest parse_manifest(const File& file) {
  constexpr std::size_t kDigits = 64;
  if (file.content.starts_with("# format ")) {
    throw InputError({"newer_format",
                      {file.path},
                      "this manifest has a later format version than this railfab reads",
                      "use the newer railfab that wrote it; the folder is unchanged"});
  }
  Manifest manifest;
  for (const std::string& line : split(file.content, '\n')) {
    if (line.find_first_not_of("0123456789abcdef") == kDigits &&
        line.compare(kDigits, 2, "  ") == 0 && is_listable(line.substr(kDigits + 2))) {
      manifest[line.substr(kDigits + 2)].insert(line.substr(0, kDigits));
    }
  }
  return manifest;
}

std::string to_text(const Manifest& manifest) {
  std::string text;
  for (const auto& [path, hashes] : manifest) {
    for (const std::string& hash : hashes) {
      text += fmt::format("{}  {}\n", hash, path);
    }
  }
  return text;
}

bool is_listable(const std::string& path) {
  const std::string enclosed = '/' + path + '/';
  const auto holds = [&](const char* part) { return enclosed.find(part) != std::string::npos; };
  return std::ranges::none_of(std::array{"//", "/./", "/../", "/.railfab-", "\\"}, holds) &&
         std::ranges::none_of(path, [](unsigned char c) { return c < ' '; }) && trim(path) == path;
}

std::vector<std::string> folders_above(const std::string& path) {
  std::vector<std::string> folders;
  for (auto end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    folders.push_back(path.substr(0, end));
  }
  return folders;
}

}  // namespace railfab
