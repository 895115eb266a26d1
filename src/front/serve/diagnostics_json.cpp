#include "front/serve/diagnostics_json.h"

#include <set>

#include "front/report/messages.h"

namespace railfab {

Json diagnostics_json(const Warnings& diagnostics) {
  std::set<std::string> seen;
  Json list = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) {
    if (const auto [text, is_new] = seen.insert(errors_document(diagnostic)); is_new) {
      list.push_back(Json::parse(*text).at("errors").front());
    }
  }
  return list;
}

}  // namespace railfab
