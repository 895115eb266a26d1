// What the parts of results share. Private to this folder, since the JSON library is slow to
// compile.
#pragma once
#include "front/page/page.h"
#include "front/report/json.h"

namespace railfab {

/// On one line. Bytes that are not UTF-8 become U+FFFD.
inline std::string compact_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace railfab
