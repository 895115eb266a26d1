// What the offline report holds of the fabric's sections, paths and devices. Configs and ports
// repeat each other so much that they take a tenth of the room once deflated.
#pragma once
#include "front/page/page.h"
#include "front/report/json.h"

namespace railfab {

/// Base64 of a raw deflate stream of lines, each a part's name and its query's values as a JSON
/// array, a tab, and the answer. The most useful come first, and it ends when it is full.
Json fabric_archive_json(const PageModel& model, Progress& progress);

}  // namespace railfab
