// Each result's one JSON form. Private to this folder, since the JSON library is slow to compile.
#pragma once
#include <nlohmann/json.hpp>

#include "analysis/diagnose/finding.h"
#include "analysis/study/comparison.h"
#include "model/physical/plant.h"

namespace railfab {

struct Overview;

using Json = nlohmann::ordered_json;

/// Ten significant digits, and no fraction on a whole number.
Json json_number(double value);
Json json_label(int label);
/// Null for an empty text.
inline Json if_told(const std::string& text) { return text.empty() ? Json() : Json(text); }
/// In both, bytes that are not UTF-8 become U+FFFD. The second is on one line.
std::string document(const Json& json);
std::string compact_json(const Json& json);

Json design_json(const Cluster& cluster, const Plant& plant);
Json spread_json(const Spread& time);
Json prediction_json(const Prediction& prediction);
/// With `has_flows`, a stream is a row of a flow file.
Json packet_run_json(const Fabric& fabric, const PacketReport& report, bool has_flows);
Json comparison_json(const Comparison& comparison);
Json overview_json(const Overview& overview);
Json expected_json(const ExpectedRange& range);
Json findings_json(std::span<const Finding> findings);

}  // namespace railfab
