// ibnetdiscover: its records of nodes, and with -p its list of ports.
#include <fmt/core.h>

#include "analysis/evidence/tool_reader.h"

namespace railfab {
namespace {

// A managed switch is "MF0;name:model/U1", and a server's adapter "host mlx5_0". Without one, the
// description is the product's name, which many nodes share.
void name_ib_end(IbEnd& end, std::string_view description) {
  description = trim(description);
  const auto words = words_of(description);
  if (const auto start = description.find(';'); start != kNotFound && end.is_switch) {
    end.name = description.substr(start + 1, description.find(':', start) - start - 1);
  } else if (words.size() == 1 || (words.size() == 2 && !end.is_switch)) {
    end.name = words.front();
    end.adapter = words.size() == 2 ? words.back() : "";
  } else {
    end.name = end.guid_name();
    end.is_built_in = description.ends_with("Aggregation Node");
  }
}

std::vector<std::string_view> quoted_parts(std::string_view text, char mark) {
  std::vector<std::string_view> parts;
  for (auto start = text.find(mark); start != kNotFound;) {
    const auto end = text.find(mark, start + 1);
    if (end == kNotFound) {
      break;
    }
    parts.push_back(text.substr(start + 1, end - start - 1));
    start = text.find(mark, end + 1);
  }
  return parts;
}

BitRate rate_of_mode(std::string_view mode) {
  constexpr int kWidest = 12;
  const auto times = mode.find('x');
  const int lanes = leading_integer(mode).value_or(0);
  return times == kNotFound || lanes > kWidest
             ? BitRate{}
             : infiniband_lane_rate(mode.substr(times + 1)) * lanes;
}

class IbTopologyReader : public ReaderOf<IbTopology> {
 public:
  using ReaderOf::ReaderOf;

  Reading read(const TextLine& line) override {
    const std::string_view first = line.word(0);
    if (line.starts({"#", "Topology", "file:"})) {
      open("ibnetdiscover", line.number);
      return Reading::passed;
    }
    const bool is_kept =
        ((first == "Switch" || first == "Ca" || first == "Rt") && read_node(line)) ||
        (first.starts_with('[') && is_open() && !body().nodes.empty() && read_port(line)) ||
        ((first == "SW" || first == "CA") && read_listed_port(line));
    return is_kept ? Reading::kept : Reading::foreign;
  }

  bool is_whole(const TextLine& line) const override {
    // FDR may be the start of FDR10.
    const std::string_view last = line.words.back();
    return last == ")" || (rate_of_mode(last) > BitRate{} && !last.ends_with("FDR"));
  }

 private:
  /// From a text that starts `"S-guid"` and has the node's description and LID later.
  static std::optional<IbEnd> end_in(std::string_view text) {
    const auto quoted = quoted_parts(text, '"');
    if (quoted.size() != 2 || quoted[0].size() < 3 || quoted[0][1] != '-') {
      return std::nullopt;
    }
    IbEnd end{.guid = to_lower(quoted[0].substr(2)), .is_switch = quoted[0][0] == 'S'};
    name_ib_end(end, quoted[1]);
    const auto after = words_of(text.substr(text.rfind('"')));
    end.lid = leading_integer(word_after(after, {"lid"})).value_or(0);
    return end;
  }

  bool read_node(const TextLine& line) {
    auto node = end_in(line.text);
    if (node) {
      open_unless_open("ibnetdiscover", line.number).nodes.push_back(std::move(*node));
    }
    return node.has_value();
  }

  // [1] "H-guid"[1](guid) # "gpu01 mlx5_0" lid 647 4xNDR
  bool read_port(const TextLine& line) {
    const auto port = leading_integer(line.word(0).substr(1));
    if (!port) {
      return false;
    }
    auto far = end_in(line.text);
    const auto far_port = line.text.find("\"[");
    if (!far || far_port == kNotFound) {
      note_cut(line.number, "this port's far end");
      return true;
    }
    far->port = leading_integer(line.text.substr(far_port + 2)).value_or(0);
    IbLink link{.source = line.excerpt(), .near = body().nodes.back(), .far = std::move(*far)};
    link.near.port = *port;
    if (const auto lid = word_after(line.words, {"#", "lid"}); !lid.empty()) {
      link.near.lid = leading_integer(lid).value_or(0);
    }
    for (const std::string_view word :
         line.words.last(std::min<std::size_t>(5, line.words.size()))) {
      if (const BitRate rate = rate_of_mode(word); rate > BitRate{}) {
        link.mode = word;
        link.rate = rate;
      }
    }
    body().links.push_back(std::move(link));
    return true;
  }

  // CA 134 1 0xguid 4x EDR - SW 1719 10 0xguid ( 'gpu01 HCA-1' - 'leaf01' )
  bool read_listed_port(const TextLine& line) {
    if (!line.word(3).starts_with("0x") || !line.word(4).ends_with('x')) {
      return false;
    }
    if (!is_open() || (!body().links.empty() && body().links.front().source.text == line.from(0))) {
      open("ibnetdiscover", line.number);
    }
    if (line.word(6) != "-") {
      return true;
    }
    const auto names = quoted_parts(line.text, '\'');
    if (names.size() != 2 || !line.word(10).starts_with("0x")) {
      note_cut(line.number, "this port's far end");
      return true;
    }
    const auto end_at = [&](std::size_t at, std::string_view description) {
      IbEnd end{.guid = to_lower(line.word(at + 3).substr(2)),
                .is_switch = line.word(at) == "SW",
                .port = leading_integer(line.word(at + 2)).value_or(0),
                .lid = leading_integer(line.word(at + 1)).value_or(0)};
      name_ib_end(end, description);
      return end;
    };
    const std::string mode = fmt::format("{}{}", line.word(4), line.word(5));
    body().links.push_back(
        {line.excerpt(), end_at(0, names[0]), end_at(7, names[1]), mode, rate_of_mode(mode)});
    return true;
  }

  bool complete() override {
    std::set<std::string_view> unlisted;
    for (const IbLink& link : body().links) {
      unlisted.insert(link.far.guid);
    }
    for (const IbEnd& node : body().nodes) {
      unlisted.erase(node.guid);
    }
    if (!body().nodes.empty() && !unlisted.empty()) {
      note_cut(body().links.back().source.line,
               fmt::format("the records of {} that its links lead to",
                           counted(std::ssize(unlisted), "node")));
    }
    return !body().nodes.empty() || !body().links.empty();
  }
};

}  // namespace

std::unique_ptr<ToolReader> make_ib_topology_reader(const ToolReader::Context& context) {
  return std::make_unique<IbTopologyReader>(context);
}

}  // namespace railfab
