// NCCL_TOPO_DUMP_FILE and NCCL_TOPO_FILE. They show a PCIe switch as one bridge, and no root ports.
#include <pugixml.hpp>

#include "analysis/evidence/pci_names.h"
#include "analysis/evidence/tool_reader.h"

namespace railfab {
namespace {

class NcclXmlReader : public ReaderOf<PciTree> {
 public:
  using ReaderOf::ReaderOf;

  Reading read(const TextLine& line) override {
    if (line.word(0) == "<system" || line.word(0).starts_with("<system>")) {
      open("nccl-topo-xml", line.number);
    } else if (!is_open() || (!line.word(0).starts_with('<') && is_between_tags())) {
      return Reading::foreign;
    }
    lines_.emplace(text_.size(), line.excerpt());
    text_ += line.from(0);
    text_ += '\n';
    if (line.text.find("</system>") != kNotFound) {
      close();
    }
    return Reading::kept;
  }

  bool is_whole(const TextLine& line) const override { return line.words.back().ends_with('>'); }

 private:
  bool is_between_tags() const { return text_.ends_with(">\n"); }

  Excerpt excerpt_at(std::ptrdiff_t offset) const {
    return std::prev(lines_.upper_bound(std::max<std::ptrdiff_t>(offset, 0)))->second;
  }

  void add_devices(const pugi::xml_node& above, int parent, std::optional<int> numa, int depth) {
    constexpr int kDeepestPci = 32;
    for (const pugi::xml_node& node : above.children("pci")) {
      if (depth == kDeepestPci) {
        note("limit", excerpt_at(node.offset_debug()).line, "bridges are nested over 32 deep");
        return;
      }
      const pugi::xml_node net = node.child("nic").child("net");
      const std::string_view address = node.attribute("busid").value();
      PciDevice device{.source = excerpt_at(node.offset_debug()),
                       .address = to_lower(address),
                       .role = pci_role_of_code(node.attribute("class").value()),
                       .name = node.attribute("device").value(),
                       .parent = parent,
                       .numa_node = numa,
                       .rdma_device = net.attribute("name").value(),
                       .port_speed = rate_of_gbps(net.attribute("speed").as_uint() / 1e3)};
      constexpr unsigned kMostNvlinks = 100;
      device.compute_capability = node.child("gpu").attribute("sm").as_int();
      for (const pugi::xml_node& nvlink : node.child("gpu").children("nvlink")) {
        device.nvlinks +=
            static_cast<int>(std::min(nvlink.attribute("count").as_uint(), kMostNvlinks));
      }
      const auto speed = leading_number(node.attribute("link_speed").value());
      if (const int width = node.attribute("link_width").as_int(); speed && width > 0) {
        device.running = {device.source, *speed, width};
      }
      body().devices.push_back(std::move(device));
      add_devices(node, static_cast<int>(body().devices.size()) - 1, numa, depth + 1);
    }
  }

  bool complete() override {
    pugi::xml_document xml;
    // What was read before an error stays in the tree.
    if (const auto result = xml.load_string(text_.c_str()); !result) {
      if (text_.find("</system>") == kNotFound) {
        note_cut(lines_.rbegin()->second.line, "its closing tags");
      } else {
        note("bad_evidence", excerpt_at(result.offset).line,
             std::string("the XML is read only up to here: ") + result.description());
      }
    }
    for (const pugi::xml_node& cpu : xml.child("system").children("cpu")) {
      const pugi::xml_attribute numa = cpu.attribute("numaid");
      add_devices(cpu, PciDevice::kNoParent,
                  numa.empty() ? std::nullopt : std::optional(numa.as_int()), 0);
    }
    text_.clear();
    lines_.clear();
    return true;
  }

  std::string text_;
  /// By where each starts in the text.
  std::map<std::size_t, Excerpt> lines_;
};

}  // namespace

std::unique_ptr<ToolReader> make_nccl_xml_reader(const ToolReader::Context& context) {
  return std::make_unique<NcclXmlReader>(context);
}

}  // namespace railfab
