// Good inputs, from which mutations start.
#pragma once
#include <fmt/core.h>
#include <glob.h>

#include <fstream>
#include <sstream>

#include "core/text.h"
#include "core/units.h"

namespace railfab::fuzz {

using Samples = std::vector<std::string>;

/// Patterns are from the project's root.
inline std::vector<File> files_like(std::initializer_list<const char*> patterns) {
  std::vector<File> files;
  for (const char* pattern : patterns) {
    glob_t found{};
    if (glob(fmt::format("{}/{}", RAILFAB_SOURCE_DIR, pattern).c_str(), 0, nullptr, &found) != 0) {
      throw std::runtime_error(fmt::format("no sample is like {}", pattern));
    }
    for (std::size_t index = 0; index < found.gl_pathc; ++index) {
      const char* path = found.gl_pathv[index];
      files.push_back({path, (std::stringstream() << std::ifstream(path).rdbuf()).str()});
    }
    globfree(&found);
  }
  return files;
}

inline Samples samples_like(std::initializer_list<const char*> patterns) {
  Samples samples;
  for (File& file : files_like(patterns)) {
    samples.push_back(std::move(file.content));
  }
  return samples;
}

/// A loader that gives the examples by their names, so that no input can name another file.
inline File example_named(const Text& name, Bytes /*limit*/) {
  static const std::vector<File> kTables = files_like({"examples/*.csv"});
  for (const File& table : kTables) {
    if (table.path.ends_with(name.value.substr(name.value.rfind('/') + 1))) {
      return table;
    }
  }
  throw InputError({"not_found", name.where, "there is no such example", "name another"});
}

}  // namespace railfab::fuzz
