// The list of what railfab wrote in an output folder, in the format of `sha256sum`.
#pragma once
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.h"

namespace railfab {

constexpr std::string_view kManifestName = ".railfab-manifest";

/// The hashes that each relative path may have: one, or more while files are replaced in place.
using Manifest = std::map<std::string, std::set<std::string>>;

/// Skips lines that are malformed or whose path is not listable. Refuses a later format, whose
/// first line is "# format N".
Manifest parse_manifest(const File& file);
std::string to_text(const Manifest& manifest);

/// Whether the path stays inside its folder, has one spelling, needs no escapes, and is none of
/// railfab's own names.
bool is_listable(const std::string& path);

/// "a/b/c" gives "a" and "a/b".
std::vector<std::string> folders_above(const std::string& path);

}  // namespace railfab
