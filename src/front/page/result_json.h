// What the parts of results share. Private to this folder, since the JSON library is slow to
// compile.
#pragma once
#include "front/page/page.h"
#include "front/report/json.h"

namespace railfab {

/// Drops all but the first `most` of an array.
void keep_first_items(Json& list, std::size_t most);

/// 0 where the query lacks it. Throws InputError unless it is a whole number.
std::size_t count_in_query(const PageQuery& query, std::string_view key);

/// The backend's first pod with its hosts, or every device where the backend has one pod.
IdVector<DeviceId, char> devices_of_first_pod(const Fabric& fabric);

/// The options for a healthy fabric, limited to workloads that are quick.
RunOptions quick_and_healthy(const PageModel& model);

/// Each of these is a `PagePart::make`.
using MakeResultPart = std::string(const PageModel& model, const PageQuery& query,
                                   Progress& progress);
MakeResultPart floor_part;
MakeResultPart rack_row_part;
MakeResultPart bom_part;
MakeResultPart cables_part;
MakeResultPart incast_part;
MakeResultPart attachments_part;

std::vector<PageQuery> offline_rack_rows(const PageModel& model);

}  // namespace railfab
