// SONiC's config_db.json, which `show runningconfiguration all` also prints.
#include <fmt/format.h>

#include "analysis/evidence/tool_reader.h"

namespace railfab {
namespace {

// Redis keeps a list as its items between commas, and SONiC prints either form.
std::string config_db_value(const JsonNode& field) {
  std::vector<std::string> items = split(field.text, ',');
  std::erase(items, "");
  for (const JsonNode& item : field.items) {
    items.push_back(item.text);
  }
  // Only the order of a port's lanes means something.
  if (field.key != "lanes") {
    std::ranges::sort(items, naturally_before);
  }
  return fmt::format("{}", fmt::join(items, ","));
}

class ConfigDbReader : public ReaderOf<DeviceState> {
 public:
  using ReaderOf::ReaderOf;

  bool read_json(JsonNode& json) override {
    if (!json.has("DEVICE_METADATA")) {
      return false;
    }
    auto& lines = open("sonic-config", json.line).config_tree.emplace();
    if (Origin& own = document_->origin; own.host.empty()) {
      own.host = json["DEVICE_METADATA"]["localhost"]["hostname"].text;
    }
    const auto add = [&](int line, std::vector<std::string> headings, const std::string& text) {
      lines.push_back({{origin().where.file, line, text}, std::move(headings), text});
    };
    for (const JsonNode& table : json.items) {
      for (const JsonNode& row : table.items) {
        add(row.line, {table.key}, row.key);
        for (const JsonNode& field : row.items) {
          add(field.line, {table.key, row.key}, field.key + ": " + config_db_value(field));
        }
      }
    }
    close();
    return true;
  }
};

}  // namespace

std::unique_ptr<ToolReader> make_config_db_reader(const ToolReader::Context& context) {
  return std::make_unique<ConfigDbReader>(context);
}

}  // namespace railfab
