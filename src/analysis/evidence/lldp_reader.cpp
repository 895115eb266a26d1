// LLDP neighbours: lldpd's plain, keyvalue, json and json0 forms, and SONiC's and NVUE's tables.
#include <fmt/core.h>

#include "analysis/evidence/tool_reader.h"

namespace railfab {
namespace {

// lldpd's json drops a list of one, and json0 makes a list of everything.
const JsonNode& only_item(const JsonNode& node) {
  const JsonNode* item =
      !node.items.empty() && node.items.front().key.empty() ? node.items.data() : &node;
  return *item;
}

std::string lldp_value(const JsonNode& node) {
  return node.items.empty() ? node.text : only_item(node)["value"].text;
}

// lldpd's `100GbaseCR4 - ...` and `1000BaseTFD - ...`, and NVUE's `400G`.
BitRate lldp_speed(std::string_view text) {
  const auto unit = text.find_first_not_of("0123456789");
  const double count = leading_integer(text).value_or(0);
  return unit == kNotFound || text[unit] == 'p'
             ? BitRate{}
             : rate_of_gbps(text[unit] == 'G' ? count : count / 1e3);
}

class LldpReader : public ReaderOf<DeviceState> {
 public:
  using ReaderOf::ReaderOf;

  Reading read(const TextLine& line) override {
    const Form form = form_starting_at(line);
    if (form != Form::none) {
      start(form, line.number);
      return Reading::passed;
    }
    // `lldpcli show interfaces` looks the same, and describes the near end.
    is_own_side_ = is_own_side_ || line.starts({"LLDP", "interfaces:"});
    const bool is_kept = (line.word(0).starts_with("lldp.") && read_assignment(line)) ||
                         (!is_own_side_ && read_detail(line)) || (is_open() && read_row(line));
    return is_kept ? Reading::kept : Reading::foreign;
  }

  bool read_json(JsonNode& json) override {
    if (!json.has("lldp")) {
      return false;
    }
    start(Form::none, json.line);
    for (const JsonNode& item : only_item(json["lldp"])["interface"].items) {
      const JsonNode& port = item.has("via") || item.items.empty() ? item : item.items.front();
      const JsonNode& chassis = only_item(port["chassis"]);
      const JsonNode& far = only_item(port["port"]);
      PortNeighbor neighbor{
          .interface = port.has("name") ? port["name"].text : port.key,
          .peer_interface = lldp_value(far["id"]),
          .peer_description = lldp_value(far["descr"]),
          .speed = lldp_speed(lldp_value(only_item(far["auto-negotiation"])["current"]))};
      if (chassis.has("id")) {
        neighbor.peer_device = lldp_value(chassis[chassis.has("name") ? "name" : "id"]);
      } else if (!chassis.items.empty()) {
        neighbor.peer_device = chassis.items.front().key;
      }
      neighbor.source = {origin().where.file, port.line};
      body().neighbors->push_back(std::move(neighbor));
    }
    close();
    return true;
  }

  bool is_whole(const TextLine& line) const override {
    const std::string_view first = line.word(0);
    const bool is_unused_key =
        first.find('=') != kNotFound &&
        (first.find(".ttl=") != kNotFound ||
         (first.find(".chassis.") == kNotFound && first.find(".port.") == kNotFound));
    return is_unused_key || line.starts({"Total", "entries"}) || first == "TTL:";
  }

 private:
  enum class Form { none, details, assignments, sonic, nvue };

  static Form form_starting_at(const TextLine& line) {
    if (line.starts({"LLDP", "neighbors:"})) {
      return Form::details;
    }
    if (line.starts({"LocalPort", "RemoteDevice", "RemotePortID"})) {
      return Form::sonic;
    }
    return line.starts({"Interface", "Speed", "Type", "Remote", "Host"}) ? Form::nvue : Form::none;
  }

  void start(Form form, int line) {
    open("lldp", line).neighbors.emplace();
    form_ = form;
    is_own_side_ = false;
  }

  PortNeighbor& add_neighbor(std::string_view interface, const TextLine& line) {
    return body().neighbors->emplace_back(
        PortNeighbor{.source = quote(line), .interface = std::string(interface)});
  }

  bool read_detail(const TextLine& line) {
    const std::string_view key = line.word(0);
    if (key == "Interface:" && (line.word(2) == "via:" || (is_open() && form_ == Form::details))) {
      if (!is_open() || form_ != Form::details) {
        start(Form::details, line.number);
      }
      add_neighbor(without_suffix(line.word(1), ","), line);
      return true;
    }
    if (!is_open() || form_ != Form::details || body().neighbors->empty()) {
      return false;
    }
    PortNeighbor& neighbor = body().neighbors->back();
    if (key == "ChassisID:" || key == "SysName:") {
      neighbor.peer_device = line.from(key == "SysName:" ? 1 : 2);
    } else if (key == "PortID:") {
      neighbor.peer_interface = line.from(2);
    } else if (key == "PortDescr:") {
      neighbor.peer_description = line.from(1);
    } else if (line.starts({"MAU", "oper", "type:"})) {
      neighbor.speed = lldp_speed(line.word(3));
    } else {
      return false;
    }
    return true;
  }

  // lldp.eth0.100.chassis.name=leaf01
  bool read_assignment(const TextLine& line) {
    const std::string_view text = line.from(0);
    const auto equals = text.find('=');
    if (equals == kNotFound) {
      return false;
    }
    const std::string_view key = text.substr(0, equals);
    const std::string_view value = text.substr(equals + 1);
    if (!is_open() || form_ != Form::assignments) {
      start(Form::assignments, line.number);
    }
    if (key.ends_with(".via") && key.size() > 9) {
      const std::string_view interface = key.substr(5, key.size() - 9);
      // Back at the first interface, another listing has begun.
      if (const auto& known = *body().neighbors; !known.empty() &&
                                                 known.front().interface == interface &&
                                                 known.back().interface != interface) {
        start(Form::assignments, line.number);
      }
      add_neighbor(interface, line);
    } else if (!body().neighbors->empty()) {
      PortNeighbor& neighbor = body().neighbors->back();
      if (key.ends_with(".chassis.mac") || key.ends_with(".chassis.name")) {
        neighbor.peer_device = value;
      } else if (key.ends_with(".port.auto-negotiation.current")) {
        neighbor.speed = lldp_speed(value);
      } else if (key.ends_with(".port.descr")) {
        neighbor.peer_description = value;
      } else if (key.ends_with(".port.ifname") || key.ends_with(".port.mac") ||
                 key.ends_with(".port.local") || key.ends_with(".port.ifalias")) {
        neighbor.peer_interface = value;
      }
    }
    return true;
  }

  bool read_row(const TextLine& line) {
    // The speed before the type may be empty.
    const auto is_type = [&](std::size_t at) {
      return line.word(at) == "swp" || line.word(at) == "eth";
    };
    if (form_ == Form::nvue && (is_type(1) || is_type(2))) {
      const std::size_t host = is_type(1) ? 2 : 3;
      PortNeighbor& neighbor = add_neighbor(line.word(0), line);
      neighbor.peer_device = line.word(host);
      neighbor.peer_interface = line.from(host + 1);
      neighbor.speed = lldp_speed(line.word(1));
      return true;
    }
    if (form_ != Form::sonic || line.word(0).starts_with('-')) {
      return false;
    }
    if (line.starts({"Total", "entries"})) {
      if (leading_integer(line.words.back()) != static_cast<int>(body().neighbors->size())) {
        note_cut(line.number, "some of its entries");
      }
      form_ = Form::none;
      return true;
    }
    if (line.words.size() < 3 || !to_lower(line.word(0)).starts_with("et")) {
      return false;
    }
    // A port's id may have spaces. The letters of the peer's capabilities follow it.
    std::size_t capabilities = 3;
    while (capabilities < line.words.size() &&
           line.word(capabilities).find_first_not_of("BRO") != kNotFound) {
      ++capabilities;
    }
    PortNeighbor& neighbor = add_neighbor(line.word(0), line);
    neighbor.peer_device = line.word(1);
    neighbor.peer_interface = TextLine{.words = line.words.first(capabilities)}.from(2);
    neighbor.peer_description = line.from(capabilities + 1);
    return true;
  }

  bool complete() override {
    auto& neighbors = *body().neighbors;
    if (form_ == Form::sonic) {
      note_cut(document_->origin.where.line, "its last line, with the total");
    }
    std::erase_if(neighbors, [&](const PortNeighbor& neighbor) {
      const bool is_cut = neighbor.peer_device.empty() || neighbor.peer_interface.empty();
      if (is_cut) {
        note_cut(neighbor.source.line, "the far end of " + printable(neighbor.interface));
      }
      return is_cut;
    });
    for (PortNeighbor& neighbor : neighbors) {
      if (form_ != Form::sonic && form_ != Form::nvue) {
        neighbor.source.text =
            shortened(fmt::format("{}: {} {} {}", neighbor.interface, neighbor.peer_device,
                                  neighbor.peer_interface, neighbor.peer_description));
      }
    }
    return true;
  }

  Form form_ = Form::none;
  bool is_own_side_ = false;
};

}  // namespace

std::unique_ptr<ToolReader> make_lldp_reader(const ToolReader::Context& context) {
  return std::make_unique<LldpReader>(context);
}

}  // namespace railfab
