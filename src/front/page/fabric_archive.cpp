#include "front/page/fabric_archive.h"

#include <openssl/evp.h>
#define ZLIB_CONST
#include <zlib.h>

#include <set>

#include "front/page/fabric_device.h"
#include "front/page/fabric_sections.h"
#include "front/page/fabric_ways.h"

namespace railfab {
namespace {

// 2.8 MB in base64, of a report's 5 MB.
constexpr std::size_t kMostArchiveBytes = 2'100'000;
// What a browser inflates and keeps without a pause that its user notices.
constexpr std::size_t kMostInflatedBytes = 32 << 20;
// The page draws more switches outside a section than this as one bar.
constexpr std::size_t kMostSharedSwitchesHeld = 128;
// There the planner searches for each path, which takes seconds among thousands of switches.
constexpr std::size_t kMostSwitchesPlannedOutsideClos = 128;

class DeflatedLines {
 public:
  DeflatedLines() {
    constexpr int kQuickLevel = 3;
    // A negative window leaves out zlib's header and checksum.
    if (deflateInit2(&stream_, kQuickLevel, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
    stream_.next_out = bytes_.data();
    stream_.avail_out = static_cast<uInt>(bytes_.size());
  }
  DeflatedLines(const DeflatedLines&) = delete;
  DeflatedLines& operator=(const DeflatedLines&) = delete;
  ~DeflatedLines() { deflateEnd(&stream_); }

  bool is_full() const { return is_full_; }

  void add(const std::vector<std::string>& key, const Json& answer) {
    const auto one_line = [](const Json& json) {
      return json.dump(-1, ' ', false, Json::error_handler_t::replace);
    };
    const std::string line = one_line(key) + '\t' + one_line(answer) + '\n';
    if (is_full_ || stream_.total_in + line.size() > kMostInflatedBytes) {
      is_full_ = true;
      return;
    }
    stream_.next_in = reinterpret_cast<const Bytef*>(line.data());
    stream_.avail_in = static_cast<uInt>(line.size());
    // After a flush the stream can be cut, which drops a later line that does not fit.
    deflate(&stream_, Z_SYNC_FLUSH);
    is_full_ = stream_.avail_out == 0;
    whole_bytes_ = is_full_ ? whole_bytes_ : stream_.total_out;
  }

  std::string finish_in_base64() {
    // An empty last block of fixed codes (RFC 1951, section 3.2.3).
    bytes_.resize(whole_bytes_);
    bytes_.insert(bytes_.end(), {0x03, 0x00});
    std::vector<unsigned char> text(4 * divide_up<std::size_t>(bytes_.size(), 3) + 1);
    const int length = EVP_EncodeBlock(text.data(), bytes_.data(), static_cast<int>(bytes_.size()));
    return {text.begin(), text.begin() + length};
  }

 private:
  std::vector<Bytef> bytes_ = std::vector<Bytef>(kMostArchiveBytes);
  std::size_t whole_bytes_ = 0;
  z_stream stream_{};
  bool is_full_ = false;
};

std::size_t servers_held(const Fabric& fabric, const FabricSections& cut) {
  std::size_t servers = 0;
  for (const auto& section : std::span(cut.sections).first(cut.offline_count(fabric))) {
    servers += static_cast<std::size_t>(std::ranges::count_if(
        section.hosts, [&](DeviceId host) { return fabric.server_ids().contains(host); }));
  }
  return servers;
}

void archive_ways(const PageModel& model, const FabricSections& cut, DeflatedLines& lines,
                  Progress& progress) {
  const Fabric& fabric = model.cluster().fabric;
  const Network& network = fabric.networks[cut.network];
  const Forwarding forwarding(fabric, cut.network);
  const std::size_t servers = servers_held(fabric, cut);
  const auto add = [&](const std::vector<std::string>& key, const WaysQuery& query) {
    lines.add(key, fabric_ways_json(model, forwarding, query, progress));
  };
  if (servers == 0) {
    return;
  }
  add({"ways", network.name}, {servers});
  const bool is_quick_to_plan = network.routing == RoutingRule::up_down ||
                                network.switches.size() <= kMostSwitchesPlannedOutsideClos;
  if (cut.network == kBackend && is_quick_to_plan && network.technology == Technology::ethernet &&
      !plans_paths(network, model.options)) {
    add({"ways", network.name, "srv6"}, {.servers = servers, .forces_srv6 = true});
  }
  if (!network.guests.empty()) {
    add({"guest_ways", network.name}, {.servers = servers, .is_guest = true});
  }
}

class SectionArchiver {
 public:
  SectionArchiver(const PageModel& model, DeflatedLines& lines)
      : model_(model), fabric_(model.cluster().fabric), lines_(lines), describer_(model) {}

  void add_picture(const FabricSections& cut, std::size_t index) {
    lines_.add({"section", fabric_.networks[cut.network].name, std::to_string(index)},
               fabric_section_json(model_, cut, index));
  }

  void add_devices(std::span<const DeviceId> devices, Progress& progress) {
    for (const DeviceId id : devices) {
      progress.check();
      if (!lines_.is_full() && fabric_.chassis(id) == id && described_.insert(id).second) {
        lines_.add({"device", fabric_.devices[id].name}, describer_.describe(id));
      }
    }
  }

 private:
  const PageModel& model_;
  const Fabric& fabric_;
  DeflatedLines& lines_;
  DeviceDescriber describer_;
  std::set<DeviceId> described_;
};

}  // namespace

Json fabric_archive_json(const PageModel& model, Progress& progress) {
  const Fabric& fabric = model.cluster().fabric;
  DeflatedLines lines;
  SectionArchiver archiver(model, lines);
  if (fabric.gpu_count() > 1 && fabric.servers.scale_up.gpus.value > 1) {
    lines.add({"scale_up_way"}, scale_up_way_json(model));
  }
  std::vector<FabricSections> cuts;
  for (const NetworkId id : fabric.networks.ids()) {
    archiver.add_picture(cuts.emplace_back(cut_into_sections(fabric, id)), 0);
  }
  for (const FabricSections& cut : cuts) {
    archive_ways(model, cut, lines, progress);
  }
  for (const FabricSections& cut : cuts) {
    archiver.add_devices(cut.sections.front().switches, progress);
    archiver.add_devices(cut.sections.front().hosts, progress);
    if (cut.shared.size() <= kMostSharedSwitchesHeld) {
      archiver.add_devices(cut.shared, progress);
    }
  }
  for (const FabricSections& cut : cuts) {
    for (std::size_t index = 1; index < cut.offline_count(fabric) && !lines.is_full(); ++index) {
      archiver.add_picture(cut, index);
      archiver.add_devices(cut.sections[index].switches, progress);
      archiver.add_devices(cut.sections[index].hosts, progress);
    }
  }
  return lines.finish_in_base64();
}

}  // namespace railfab
