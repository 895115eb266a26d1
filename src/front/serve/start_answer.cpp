#include "front/report/json.h"
#include "front/serve/questions.h"
#include "front/serve/serve_limits.h"
#include "model/spec/spec_keys.h"

namespace railfab {
namespace {

Json key_table_json(const Keys& keys) {
  Json table = Json::array();
  for (const Key& key : keys) {
    table.push_back({{"name", key.name},
                     {"example", key.example},
                     {"help", key.help},
                     {"is_usual", key.starter == Key::Starter::set},
                     {"children", key_table_json(key.children)}});
  }
  return table;
}

}  // namespace

std::string answer_start(const StartingSpec& start) {
  Spec unused;
  const Catalog catalog;
  const Loader no_loader;
  return document({{"file", start.file.path},
                   {"text", start.file.content},
                   {"set", start.overrides},
                   {"keys", key_table_json(spec_keys(unused, catalog, no_loader))},
                   {"most_gpus", start.most_gpus()},
                   {"most_request_bytes", kLargestRequest.count}});
}

}  // namespace railfab
