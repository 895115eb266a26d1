#include <fmt/format.h>

#include "analysis/diagnose/drift_check.h"
#include "analysis/evidence/frr_config.h"

namespace railfab {
namespace {

constexpr std::size_t kQuotedConfigLines = 5;

void quote_config_lines(std::string_view label, const std::vector<ConfigLine>& lines,
                        Finding& finding) {
  for (const ConfigLine& line :
       std::span(lines).first(std::min(lines.size(), kQuotedConfigLines))) {
    const std::string place =
        line.headings.empty() ? "" : fmt::format(" (in {})", fmt::join(line.headings, ", "));
    finding.evidence.push_back(
        {line.source.file, line.source.line, fmt::format("{}: {}{}", label, line.text, place)});
  }
}

std::string config_gist(const ConfigDiff& diff) {
  const std::string lacks = "lacks " + counted(std::ssize(diff.missing), "rendered line");
  const std::string has = "has " + counted(std::ssize(diff.extra), "extra line");
  if (diff.missing.empty() || diff.extra.empty()) {
    return diff.extra.empty() ? lacks : has;
  }
  return lacks + " and " + has;
}

}  // namespace

Finding drift_finding(const Inquiry& inquiry, DeviceId device, std::string_view file,
                      const ConfigDiff& diff) {
  Finding finding{
      .code = "config_differs",
      .message = fmt::format("{}'s running config {}", inquiry.fabric.devices[device].name,
                             config_gist(diff)),
      .fix = fmt::format("reload the rendered {}, or put the change in the spec", file)};
  quote_config_lines("missing", diff.missing, finding);
  quote_config_lines("not rendered", diff.extra, finding);
  return inquiry.at(device, std::move(finding));
}

CheckResult check_configs(Inquiry& inquiry, const std::map<DeviceId, File>& rendered) {
  CheckResult result;
  for (const auto& [device, file] : rendered) {
    const auto& running = inquiry.state(device).running_config;
    if (!running) {
      continue;
    }
    ++result.compared;
    const ConfigDiff diff = diff_frr_configs(read_frr_config(file), *running);
    if (diff.missing.empty() && diff.extra.empty()) {
      continue;
    }
    // Its fix is to load the rendered file already.
    if (inquiry.faulty_devices.contains(device)) {
      ++result.consequences;
      continue;
    }
    result.findings.push_back(drift_finding(inquiry, device, "frr.conf", diff));
  }
  return result;
}

}  // namespace railfab
