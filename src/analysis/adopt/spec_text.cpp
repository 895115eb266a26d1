#include <fmt/core.h>

#include "analysis/adopt/steps.h"
#include "analysis/diagnose/examination.h"
#include "analysis/evidence/log_line.h"
#include "core/csv_writer.h"

namespace railfab {
namespace {

constexpr std::size_t kCommentWidth = 100;
constexpr std::size_t kMostCommentedFindings = 20;

// Names from the evidence stay inside the comment, whatever they hold.
std::string comment_item(const std::string& text) {
  const std::string plain = printable(text);
  std::string done;
  std::string line = "# -";
  for (const std::string_view word : words_of(plain)) {
    if (line.size() + word.size() >= kCommentWidth) {
      done += std::exchange(line, "#  ") + '\n';
    }
    line.append(" ").append(word);
  }
  return done + line + '\n';
}

// A spreadsheet gives a port's number back as it was, and not so 01 or 1/1.
std::string port_cell(const std::string& port) {
  const auto number = whole_number_in(port);
  return number && std::to_string(*number) == port ? port : as_text(port);
}

std::string opening_comment(const Adoption& adoption) {
  std::string text = "# Adopted by `railfab init --from`. Check what is marked ASSUMED.\n";
  const Remarks& remarks = adoption.remarks;
  for (const auto& [title, list] :
       {std::pair("Inferred", &remarks.inferred), std::pair("Not seen", &remarks.unseen),
        std::pair("Left out", &remarks.left_out)}) {
    text += list->empty() ? "" : fmt::format("#\n# {}:\n", title);
    for (const Remark& remark : *list) {
      text += comment_item(to_text(remark));
    }
  }
  const std::span findings(adoption.findings);
  text += findings.empty()
              ? ""
              : fmt::format("#\n# Cables that break the pattern ({}):\n", findings.size());
  for (const Finding& finding : findings.first(std::min(findings.size(), kMostCommentedFindings))) {
    text += comment_item(fmt::format("{}{}{}: {}", finding.device, finding.port.empty() ? "" : ":",
                                     finding.port, finding.message));
  }
  return text;
}

std::string section_text(std::string_view name, const SpecEntries& entries) {
  std::string text = entries.empty() ? "" : fmt::format("\n{}:\n", name);
  for (const auto& [key, value, comment] : entries) {
    const std::string line = fmt::format("  {}: {}", key, value);
    text += comment.empty() ? line + '\n' : fmt::format("{:<28} # {}\n", line, comment);
  }
  return text;
}

}  // namespace

std::string to_text(const Remark& remark) {
  return remark.message + (remark.items.empty() ? "" : ": " + first_few(remark.items)) + '.';
}

std::string link_list_text(const Cabling& cabling) {
  std::vector<const SiteCable*> order;
  order.reserve(cabling.cables.size());
  for (const SiteCable& cable : cabling.cables) {
    order.push_back(&cable);
  }
  std::ranges::sort(order, [&](const SiteCable* a, const SiteCable* b) {
    if (cabling.joins_switches(*a) != cabling.joins_switches(*b)) {
      return cabling.joins_switches(*b);
    }
    const CablePlug& one = a->ends[0];
    const CablePlug& other = b->ends[0];
    return one.device == other.device ? NaturalOrder()(one.port, other.port)
                                      : NaturalOrder()(one.device, other.device);
  });
  std::string csv = "a_device,a_port,b_device,b_port,speed_gbps,note\n";
  for (const SiteCable* cable : order) {
    const auto& [a, b] = cable->ends;
    append_csv_row(csv, {as_text(a.device), port_cell(a.port), as_text(b.device), port_cell(b.port),
                         cable->speed == BitRate{} ? "" : fmt::format("{}", cable->speed.gbps()),
                         cable->note});
  }
  return csv;
}

std::string spec_text(const SpecSections& sections, const Adoption& adoption,
                      const AdoptionRequest& request) {
  const std::string links =
      request.links_file.empty()
          ? "|\n    " + replace_all(std::string(trim(adoption.links)), "\n", "\n    ")
          : '\'' + replace_all(request.links_file, "'", "''") + '\'';
  return fmt::format(
      "{}version: 1\nname: \"{}\"\n{}{}{}"
      "  # switch: {{ports: 64, speed: 400G}}   # or a catalogue name; cables do not show it\n"
      "  links: {}\n",
      opening_comment(adoption), listable_name(request.name),
      section_text("servers", sections.servers), section_text("hosts", sections.hosts),
      section_text("backend", sections.backend), links);
}

}  // namespace railfab
