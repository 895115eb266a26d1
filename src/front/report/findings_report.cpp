#include "front/report/findings_report.h"

#include <fmt/format.h>

#include "analysis/evidence/log_line.h"
#include "front/report/json.h"

namespace railfab {
namespace {

Json finding_json(const Finding& finding) {
  Json json{{"code", finding.code},
            {"severity", row_of(kSeverities, finding.severity).name},
            {"message", finding.message},
            {"where", {{"device", if_told(finding.device)}, {"port", if_told(finding.port)}}},
            {"evidence", Json::array()},
            {"fix", finding.fix},
            {"next_test", if_told(finding.next_test)},
            {"follows_from", if_told(finding.follows_from)},
            {"moves", Json::array()},
            {"cost", nullptr},
            {"expected", finding.expected ? expected_json(*finding.expected) : Json()}};
  for (const Quote& quote : finding.evidence) {
    json["evidence"].push_back({{"file", quote.file},
                                {"line", quote.line == 0 ? Json() : Json(quote.line)},
                                {"text", quote.text}});
  }
  for (const CableMove& move : finding.moves) {
    json["moves"].push_back(
        {{"fixed_end", move.fixed_end}, {"from", if_told(move.from)}, {"to", if_told(move.to)}});
  }
  if (finding.cost) {
    json["cost"] = {{"servers", finding.cost->servers},
                    {"healthy_busbw_GBps", json_number(finding.cost->healthy_busbw_GBps)},
                    {"busbw_GBps", json_number(finding.cost->busbw_GBps)}};
  }
  return json;
}

std::string finding_lines(const Finding& finding, FindingRemarks remarks) {
  const std::string place = finding_place(finding);
  std::string text = fmt::format("\n{}{}: {} [{}]\n", place.empty() ? "" : printable(place) + ": ",
                                 row_of(kSeverities, finding.severity).name,
                                 printable(finding.message), finding.code);
  for (const Quote& quote : finding.evidence) {
    text += fmt::format("  {}: {}\n", printable(to_text(Position{quote.file, quote.line})),
                        printable(fmt::format("{}", fmt::join(words_of(quote.text), " "))));
  }
  remarks.insert(remarks.end(), {{"likely from", finding.follows_from},
                                 {"cost", finding.cost ? cost_text(*finding.cost) : ""},
                                 {"fix", finding.fix == "nothing" ? "" : finding.fix},
                                 {"next test", finding.next_test}});
  for (const auto& [title, value] : remarks) {
    text += value.empty() ? "" : fmt::format("  {}: {}\n", title, printable(value));
  }
  return text;
}

}  // namespace

Json expected_json(const ExpectedRange& range) {
  return {{"measured_busbw_GBps", json_number(range.measured_GBps)},
          {"predicted_busbw_GBps", json_number(range.predicted_GBps)},
          {"busbw_low_GBps", json_number(range.low_GBps)},
          {"busbw_high_GBps", json_number(range.high_GBps)}};
}

Json findings_json(std::span<const Finding> findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back(finding_json(finding));
  }
  return list;
}

std::string finding_place(const Finding& finding) {
  return finding.device + (finding.port.empty() || finding.device.empty() ? "" : ":") +
         finding.port;
}

std::string cost_text(const BandwidthCost& cost) {
  const std::string job =
      fmt::format("an all-reduce of 8 GiB on {}", counted(cost.servers, "server"));
  if (cost.busbw_GBps == 0) {
    return job + " cannot run";
  }
  return fmt::format("{:.0f}% of {}: {:.1f} GB/s in place of {:.1f}, simulated", 100 * cost.share(),
                     job, cost.busbw_GBps, cost.healthy_busbw_GBps);
}

std::string move_text(const CableMove& move) {
  if (move.from.empty()) {
    return fmt::format("Cable {} to {}, or mend the cable that is there.", move.fixed_end, move.to);
  }
  return move.to.empty()
             ? fmt::format("Remove the cable between {} and {}.", move.from, move.fixed_end)
             : fmt::format("Move the plug in {} to {}; its other end stays in {}.", move.from,
                           move.to, move.fixed_end);
}

std::string format_findings(std::span<const Finding> findings,
                            std::span<const FindingRemarks> remarks) {
  constexpr std::size_t kMostShown = 20;
  std::string text;
  for (std::size_t place = 0; place < std::min(findings.size(), kMostShown); ++place) {
    text += finding_lines(findings[place], remarks.empty() ? FindingRemarks{} : remarks[place]);
  }
  if (findings.size() > kMostShown) {
    text += fmt::format(
        "\n--json lists {}.\n",
        counted(static_cast<std::int64_t>(findings.size() - kMostShown), "more finding"));
  }
  return text;
}

std::string format_moves(std::span<const Finding> findings) {
  std::string text;
  int number = 0;
  for (const Finding& finding : findings) {
    for (const CableMove& move : finding.moves) {
      text += fmt::format("  {}. {}\n", ++number, printable(move_text(move)));
    }
  }
  return text.empty() ? "" : "\nFor the technician\n" + text;
}

}  // namespace railfab
