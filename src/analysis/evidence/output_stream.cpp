#include "analysis/evidence/output_stream.h"

namespace railfab {
namespace {

constexpr auto kToolReaders = std::to_array<MakeReader*>({
    make_heartbeat_reader,
    make_lspci_reader,
    make_pci_tree_reader,
    make_nccl_xml_reader,
    make_gpu_matrix_reader,
    make_numa_reader,
    make_hca_reader,
    make_interface_reader,
    make_gid_reader,
    make_ib_topology_reader,
    make_rdma_counter_reader,
    make_ethtool_counter_reader,
    make_sonic_counter_reader,
    make_qos_reader,
    make_mlxlink_reader,
    make_perftest_reader,
    make_summary_reader,
    make_nccl_json_reader,
    make_lldp_reader,
    make_session_reader,
    make_route_reader,
    make_state_json_reader,
    make_running_config_reader,
    make_config_db_reader,
    make_host_facts_reader,
});

constexpr std::size_t kMostFileProblems = 100;

// People often leave the footer out of a paste, so only missing sizes show that a run is cut.
bool lacks_rows(const NcclTestsRun& run) {
  return !run.has_footer && !run.failure &&
         (run.rows.empty() || run.rows.back().size.count <= run.largest_size.count / 2) &&
         (run.rows.empty() || run.largest_size.count > 0);
}

}  // namespace

OutputStream::OutputStream(Origin origin, ScannedFile& scanned)
    : nccl_tests(origin.where.file), origin_(std::move(origin)), scanned_(scanned) {}

Reading OutputStream::read(const TextLine& line) {
  if (line.words.empty()) {
    if (latest_ != nullptr) {
      latest_->read_blank();
    }
    return Reading::passed;
  }
  if (readers_.empty()) {
    for (MakeReader* make : kToolReaders) {
      readers_.push_back(make({origin_, scanned_.documents}));
    }
  }
  auto step = json_.add(line);
  if (step == JsonGatherer::Step::broken) {
    note_broken_json();
    step = json_.add(line);
  }
  if (step != JsonGatherer::Step::foreign) {
    return step == JsonGatherer::Step::whole && read_json() ? Reading::kept : Reading::passed;
  }
  const bool may_be_cut = line.is_unended && !is_code_fence(line.word(0)) &&
                          line.from(0).find_first_not_of('-') != kNotFound;
  return may_be_cut ? read_unended(line) : offer(line);
}

Reading OutputStream::read_unended(const TextLine& line) {
  const bool was_whole = latest_ != nullptr && latest_->is_open() && latest_->is_whole(line);
  const Reading reading = offer(line);
  if (!was_whole && latest_ != nullptr && latest_->is_open() && !latest_->is_whole(line)) {
    latest_->note_unended(line.number);
  }
  return reading;
}

void OutputStream::end_latest() {
  if (latest_ != nullptr) {
    std::exchange(latest_, nullptr)->close();
  }
}

Reading OutputStream::offer(const TextLine& line) {
  if (latest_ != nullptr) {
    if (const Reading reading = latest_->read(line); reading != Reading::foreign) {
      return reading;
    }
  }
  for (const auto& reader : readers_) {
    const Reading reading = reader.get() == latest_ ? Reading::foreign : reader->read(line);
    if (reading != Reading::foreign) {
      end_latest();
      latest_ = reader.get();
      return reading;
    }
  }
  return Reading::foreign;
}

bool OutputStream::read_json() {
  try {
    JsonNode json = json_.take(origin_.where.file);
    for (const auto& reader : readers_) {
      if (reader->read_json(json)) {
        if (reader.get() != latest_) {
          end_latest();
        }
        latest_ = reader.get();
        return true;
      }
    }
    return false;
  } catch (const InputError& error) {
    if (scanned_.problems.size() < kMostFileProblems) {
      scanned_.problems.push_back(error.diagnostic());
    }
    return true;
  }
}

void OutputStream::note_broken_json() {
  if (scanned_.problems.size() < kMostFileProblems) {
    scanned_.problems.push_back(
        {"cut_short",
         {origin_.where.file, json_.first_line()},
         "the JSON that starts here is cut short, has other output in it, or is over 64 MiB",
         "save the tool's whole output again, unedited and without a pager"});
  }
}

void OutputStream::close_readers() {
  if (json_.is_inside()) {
    note_broken_json();
    json_ = {};
  }
  for (const auto& reader : readers_) {
    reader->close();
  }
  readers_.clear();
  latest_ = nullptr;
}

void OutputStream::start_command(std::string host, std::string command) {
  close_readers();
  if (!host.empty() && origin_.label("host").empty()) {
    origin_.host = std::move(host);
  }
  origin_.command = std::move(command);
}

void OutputStream::finish() {
  close_readers();
  for (NcclTestsRun& run : std::move(nccl_tests).finish()) {
    Document document{.kind = "nccl-tests",
                      .origin = {.where = run.where, .labels = origin_.labels},
                      .problems = run.problems};
    if (lacks_rows(run)) {
      document.problems.push_back(
          {"cut_short", run.where,
           run.rows.empty() ? "this run has no rows, and no footer"
                            : "this run ends before its largest size, and has no footer",
           "save the test's whole output again; if this is all, the test hung or was stopped"});
    }
    document.body = std::move(run);
    scanned_.documents.push_back(std::move(document));
  }
}

}  // namespace railfab
