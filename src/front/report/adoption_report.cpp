#include "front/report/adoption_report.h"

#include <fmt/core.h>

#include "front/report/findings_report.h"
#include "front/report/json.h"

namespace railfab {
namespace {

Json remarks_json(const std::vector<Remark>& remarks) {
  Json list = Json::array();
  for (const Remark& remark : remarks) {
    list.push_back({{"code", remark.code}, {"message", remark.message}, {"items", remark.items}});
  }
  return list;
}

std::string remarks_text(std::string_view title, const std::vector<Remark>& remarks) {
  std::string text = remarks.empty() ? "" : fmt::format("\n{}\n", title);
  for (const Remark& remark : remarks) {
    text += "  " + printable(to_text(remark)) + '\n';
  }
  return text;
}

}  // namespace

std::string format_adoption(const Adoption& adoption, const std::string& spec_path,
                            const std::string& links_path, Format format) {
  const Remarks& remarks = adoption.remarks;
  if (format == Format::json) {
    return document({{"output", if_told(spec_path)},
                     {"links_output", if_told(links_path)},
                     {"spec", spec_path.empty() ? Json(adoption.spec) : Json()},
                     {"servers", adoption.servers},
                     {"other_hosts", adoption.other_hosts},
                     {"switches", adoption.switches},
                     {"links", adoption.cables},
                     {"inferred", remarks_json(remarks.inferred)},
                     {"unseen", remarks_json(remarks.unseen)},
                     {"left_out", remarks_json(remarks.left_out)},
                     {"findings", findings_json(adoption.findings)}});
  }
  if (spec_path.empty()) {
    return adoption.spec;
  }
  return fmt::format(
      "Adopted {}, {}, {} and {}.\n{}{}{}\n{}\n{}\nWrote {} and {}. Check them, then run: railfab "
      "design {}\n",
      counted(adoption.servers, "server"), counted(adoption.other_hosts, "other host"),
      counted(adoption.switches, "switch"), counted(adoption.cables, "cable"),
      remarks_text("Inferred", remarks.inferred), remarks_text("Not seen", remarks.unseen),
      remarks_text("Left out", remarks.left_out),
      adoption.findings.empty() ? "No cable breaks the pattern of the rest."
                                : "Cables that break the pattern of the rest",
      format_findings(adoption.findings), printable(spec_path), printable(links_path),
      printable(spec_path));
}

}  // namespace railfab
