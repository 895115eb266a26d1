#include "front/serve/tar_archive.h"

#include <fmt/core.h>

#include <numeric>

namespace railfab {
namespace {

constexpr std::size_t kTarBlock = 512;
constexpr std::size_t kLongestTarName = 100;
constexpr std::size_t kLongestTarFolder = 155;

std::string tar_header(const std::string& path, const std::string& content) {
  const std::size_t slash = path.rfind('/');
  const std::string folder = path.substr(0, slash);
  const std::string name = path.substr(slash + 1);
  if (name.size() > kLongestTarName || folder.size() > kLongestTarFolder) {
    throw InputError({.code = "limit",
                      .cause = in_quotes(path) + " is too long a name for an archive",
                      .fix = "download the spec, and run railfab build on it"});
  }
  std::string header(kTarBlock, '\0');
  const auto put = [&](std::size_t offset, const std::string& field) {
    header.replace(offset, field.size(), field);
  };
  constexpr std::size_t kChecksumAt = 148;
  put(0, name);
  put(100, content.starts_with("#!") ? "0000755" : "0000644");
  put(108, "0000000");  // owner
  put(116, "0000000");  // group
  put(124, fmt::format("{:011o}", content.size()));
  put(136, "00000000000");  // time
  put(kChecksumAt, "        ");
  put(156, "0");  // a regular file
  put(257, "ustar");
  put(263, "00");
  put(345, folder);
  const unsigned sum = std::accumulate(header.begin(), header.end(), 0U,
                                       [](unsigned total, unsigned char c) { return total + c; });
  put(kChecksumAt, fmt::format("{:06o}", sum) + '\0');
  return header;
}

}  // namespace

std::string tar_archive(const std::string& folder, const std::vector<File>& files) {
  std::string archive;
  for (const File& file : files) {
    archive += tar_header(folder + '/' + file.path, file.content);
    archive += file.content;
    archive.append((kTarBlock - archive.size() % kTarBlock) % kTarBlock, '\0');
  }
  return archive.append(2 * kTarBlock, '\0');
}

}  // namespace railfab
