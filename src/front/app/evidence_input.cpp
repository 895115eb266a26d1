#include "front/app/evidence_input.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>

#include "analysis/evidence/line_prefixes.h"
#include "core/parallel.h"
#include "system/os/descriptor.h"
#include "system/os/os_error.h"
#include "system/os/sha256.h"

namespace railfab {
namespace {

constexpr std::size_t kMostEvidenceFiles = 1'000'000;
constexpr std::string_view kPipedName = "<stdin>";

void list_folder(const std::string& folder, const std::vector<std::string>& skipped,
                 std::vector<std::string>& found) {
  std::error_code error;
  const std::size_t first = found.size();
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    const bool is_skipped = entry->path().filename().string().starts_with('.') ||
                            std::ranges::any_of(skipped, [&](const std::string& own) {
                              return fs::equivalent(own, entry->path(), ignored);
                            });
    if (is_skipped) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored)) {
      found.push_back(entry->path().string());
    }
    if (found.size() > kMostEvidenceFiles) {
      throw InputError({"limit",
                        {folder},
                        fmt::format("there are over {} files", with_commas(kMostEvidenceFiles)),
                        "check that it is the right folder"});
    }
  }
  if (error) {
    throw_os_error("read all of it", folder, error.value());
  }
  std::sort(found.begin() + static_cast<std::ptrdiff_t>(first), found.end(), naturally_before);
}

using OnChunk = std::function<void(std::string_view)>;
using QuotesByLine = std::multimap<int, Quote*>;

// `read` passes the file to its argument, piece by piece.
void replace_gists(const std::function<void(const OnChunk&)>& read, const QuotesByLine& quotes) {
  constexpr std::size_t kLongestQuoted = 2000;
  int number = 1;
  std::string line;
  std::string cleaned;
  const auto end_line = [&] {
    clean_line(line, cleaned);
    const std::string_view text = trim(cleaned);
    // One line of JSON, or the first of an LLDP neighbour's, tells little.
    const bool tells_all = !text.empty() && line.size() < kLongestQuoted &&
                           !text.starts_with("Interface:") && !text.starts_with("lldp.") &&
                           !text.starts_with("[{") &&
                           std::string_view("{}\"").find(text.front()) == kNotFound;
    for (auto [quote, end] = quotes.equal_range(number); quote != end && tells_all; ++quote) {
      quote->second->text = shortened(text);
    }
    line.clear();
  };
  read([&](std::string_view chunk) {
    while (!chunk.empty() && number <= quotes.rbegin()->first) {
      const std::size_t end = std::min(chunk.find('\n'), chunk.size());
      const bool is_quoted = quotes.contains(number);
      if (is_quoted && line.size() < kLongestQuoted) {
        line += chunk.substr(0, end);
      }
      if (end < chunk.size() && is_quoted) {
        end_line();
      }
      number += end < chunk.size() ? 1 : 0;
      chunk.remove_prefix(std::min(end + 1, chunk.size()));
    }
  });
  // Where lines end in CR alone, all of them are still in the first.
  if (number > 1) {
    end_line();
  }
}

std::map<std::string, QuotesByLine> quotes_by_file(std::span<Finding> findings) {
  std::map<std::string, QuotesByLine> by_file;
  for (Finding& finding : findings) {
    for (Quote& quote : finding.evidence) {
      if (quote.line > 0 && finding.code != "missing_cable" && finding.code != "config_differs") {
        by_file[quote.file].emplace(quote.line, &quote);
      }
    }
  }
  return by_file;
}

void take_documents(ScannedFile& file, LoadedEvidence& loaded) {
  std::ranges::move(std::exchange(file.documents, {}), std::back_inserter(loaded.documents));
  std::ranges::move(file.problems, std::back_inserter(loaded.problems));
}

}  // namespace

ScannedFile scan_path(const std::string& path, std::string* sha256) {
  const bool is_piped = path == "-";
  const std::string name(is_piped ? kPipedName : path);
  const Descriptor opened = is_piped ? Descriptor() : open_to_read(path);
  DocumentScanner scanner(name);
  std::optional<Sha256> hash;
  if (sha256 != nullptr) {
    hash.emplace();
  }
  read_chunks(is_piped ? STDIN_FILENO : opened.number(), name, [&](std::string_view chunk) {
    scanner.add(chunk);
    if (hash) {
      hash->add(chunk);
    }
  });
  if (hash) {
    *sha256 = hash->finish();
  }
  return std::move(scanner).finish();
}

void refuse_unrecognised(const std::string& name, const ScannedFile& scanned) {
  if (!scanned.problems.empty()) {
    throw InputError(scanned.problems.front());
  }
  throw InputError(
      {"unrecognised",
       {name == "-" ? std::string(kPipedName) : name},
       "there is no output of a known tool here",
       "give the output of nccl-tests, rccl-tests, NCCL_DEBUG=INFO, NCCL's topology XML, "
       "nvidia-smi topo -m, ibv_devinfo, ibstat, ibdev2netdev, show_gids, ibnetdiscover, "
       "perfquery, lspci -vv or -tv, numactl -H, perftest, ethtool, RDMA counters, mlnx_qos, "
       "mlxlink, LLDP, ip route, FRR's BGP, BFD, routes or config, or SONiC's counters or config"});
}

std::vector<std::string> list_evidence(const EvidenceRequest& request) {
  std::vector<std::string> paths;
  for (const std::string& path : request.paths) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      list_folder(path, request.skipped, paths);
    } else {
      paths.push_back(path);
    }
  }
  return paths;
}

LoadedEvidence load_evidence(const EvidenceRequest& request, Progress& progress) {
  const std::vector<std::string> paths = list_evidence(request);
  const std::set<std::string_view> named(request.paths.begin(), request.paths.end());
  LoadedEvidence loaded{.files = std::vector<EvidenceFile>(paths.size())};
  std::vector<ScannedFile> scanned(paths.size());
  std::atomic<int> done = 0;
  parallel_for(paths.size(), 0, [&](std::size_t index) {
    EvidenceFile& file = loaded.files[index] = {paths[index]};
    try {
      scanned[index] = scan_path(file.path, request.hashes ? &file.sha256 : nullptr);
    } catch (const InputError& error) {
      if (named.contains(file.path)) {
        throw;
      }
      scanned[index].problems.push_back(error.diagnostic());
      file.sha256 = request.hashes ? sha256_of_file(file.path) : "";
    }
    file.outputs = static_cast<int>(scanned[index].documents.size());
    progress.report("reading", ++done / static_cast<double>(paths.size()));
  });
  std::size_t total = 0;
  for (const EvidenceFile& file : loaded.files) {
    total += file.outputs;
  }
  loaded.documents.reserve(total);
  for (ScannedFile& file : scanned) {
    take_documents(file, loaded);
  }
  return loaded;
}

LoadedEvidence scan_evidence(std::span<const File> files, Progress& progress) {
  LoadedEvidence loaded;
  for (const File& file : files) {
    progress.report("reading",
                    static_cast<double>(loaded.files.size()) / static_cast<double>(files.size()));
    ScannedFile scanned = scan_file(file);
    loaded.files.push_back({file.path, "", static_cast<int>(scanned.documents.size())});
    take_documents(scanned, loaded);
  }
  return loaded;
}

void warn_of_reading(const LoadedEvidence& evidence, Warnings& warnings) {
  warnings.insert(warnings.end(), evidence.problems.begin(), evidence.problems.end());
  for (const Document& document : evidence.documents) {
    std::ranges::remove_copy_if(document.problems, std::back_inserter(warnings), loses_lines);
  }
}

void quote_verbatim(std::span<Finding> findings) {
  for (const auto& file : quotes_by_file(findings)) {
    const std::string& path = file.first;
    const auto read = [&](const OnChunk& on_chunk) {
      read_chunks(open_to_read(path).number(), path, on_chunk);
    };
    if (std::error_code ignored; fs::is_regular_file(path, ignored)) {
      replace_gists(read, file.second);
    }
  }
}

void quote_verbatim(std::span<Finding> findings, std::span<const File> files) {
  for (const auto& [path, quotes] : quotes_by_file(findings)) {
    if (const auto file = std::ranges::find(files, path, &File::path); file != files.end()) {
      replace_gists([&](const OnChunk& on_chunk) { on_chunk(file->content); }, quotes);
    }
  }
}

}  // namespace railfab
