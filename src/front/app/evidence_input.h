// From paths to the documents in them.
#pragma once
#include "analysis/diagnose/finding.h"
#include "analysis/evidence/scanner.h"
#include "core/progress.h"
#include "front/report/evidence_file.h"

namespace railfab {

/// `-` is standard input. With `sha256`, it also hashes what it reads.
ScannedFile scan_path(const std::string& path, std::string* sha256 = nullptr);

/// For a file without a document.
[[noreturn]] void refuse_unrecognised(const std::string& name, const ScannedFile& scanned);

struct LoadedEvidence {
  std::vector<Document> documents;
  /// Those that belong to no document.
  Warnings problems;
  std::vector<EvidenceFile> files;
};

struct EvidenceRequest {
  /// Files, and folders to search. A file that is named must be readable text; one in a folder that
  /// is not becomes a problem.
  std::vector<std::string> paths;
  /// railfab's own outputs, which may lie among the evidence.
  std::vector<std::string> skipped;
  bool hashes = false;
};

/// Its files, and those in its folders.
std::vector<std::string> list_evidence(const EvidenceRequest& request);

LoadedEvidence load_evidence(const EvidenceRequest& request, Progress& progress);
/// The same for files in memory. It opens none.
LoadedEvidence scan_evidence(std::span<const File> files, Progress& progress);

/// Of files that cannot be read, and last lines that may be cut.
void warn_of_reading(const LoadedEvidence& evidence, Warnings& warnings);

/// Puts each quoted line as its file has it in place of its gist, where that says as much.
void quote_verbatim(std::span<Finding> findings);
/// The same for files in memory.
void quote_verbatim(std::span<Finding> findings, std::span<const File> files);

}  // namespace railfab
