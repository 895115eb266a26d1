#include "front/app/study_files.h"

#include <fmt/core.h>

#include "front/app/inputs.h"
#include "system/os/sha256.h"

namespace railfab {
namespace {

/// They go to other ranks in one message, and MPI counts its bytes in an int.
constexpr Bytes kLargestStudyFiles{1 << 30};

}  // namespace

StudyFiles::StudyFiles(const PipeMessage& copies) : reads_disk_(false) {
  for (std::size_t at = 0; at < copies.size(); at += 3) {
    copies_[copies[at]] = {{copies.at(at + 1), copies.at(at + 2)}};
  }
}

PipeMessage StudyFiles::packed() const {
  PipeMessage copies;
  for (const auto& [key, copy] : copies_) {
    copies.insert(copies.end(), {key, copy.file.path, copy.file.content});
  }
  return copies;
}

const File& StudyFiles::load(const std::string& naming_path, const Text& name, Bytes limit,
                             std::string& digests) {
  const std::string key = pack_message({name.where.line > 0 ? naming_path : "", name.value});
  const std::scoped_lock lock(mutex_);
  if (!copies_.contains(key)) {
    if (!reads_disk_) {
      throw InputError({"not_found", name.where, "cannot read " + in_quotes(name.value),
                        "check the path on the machine of rank 0"});
    }
    File file = loader_beside({naming_path})(name, limit);
    total_.count += std::ssize(file.content);
    if (total_ > kLargestStudyFiles) {
      throw InputError({"limit", name.where,
                        "the study's files come to over " + to_text(kLargestStudyFiles),
                        "split the study"});
    }
    std::string digest = sha256_of_text(file.content);
    copies_[key] = {std::move(file), std::move(digest)};
  }
  const Copy& copy = copies_.at(key);
  digests += fmt::format("{} {}\n", copy.digest, name.value);
  return copy.file;
}

}  // namespace railfab
