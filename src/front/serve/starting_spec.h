#pragma once
#include <map>

#include "front/app/request.h"
#include "model/spec/spec_reader.h"

namespace railfab {

/// The spec on the command line, and the files that it names. They are read here, once, and the
/// server opens no file afterwards.
class StartingSpec {
 public:
  explicit StartingSpec(const Request& request);

  /// Reads text in place of the file's. Throws if it names another file, or is too large to serve.
  Spec read_edited(const std::string& text, const std::vector<std::string>& sets) const;

  std::int64_t most_gpus() const { return most_gpus_; }

  const File file;
  /// The values of --set.
  const std::vector<std::string> overrides;

 private:
  File named_file(const Text& name, Bytes limit) const;

  std::map<std::string, File> named_files_;
  std::int64_t most_gpus_ = 0;
  std::int64_t most_host_links_ = 0;
};

/// Each value, located at the flag.
std::vector<Text> as_flag_values(const std::vector<std::string>& values, const char* flag);

}  // namespace railfab
