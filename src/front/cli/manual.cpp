#include "front/cli/manual.h"

#include <fmt/format.h>

#include "core/text.h"

namespace railfab {

std::string_view manual_template();

namespace {

/// Text that troff prints as it is, even at the start of a line.
std::string as_roff(std::string text) {
  for (const auto& [plain, escaped] :
       {std::pair{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"\"", "\\(dq"}}) {
    text = replace_all(std::move(text), plain, escaped);
  }
  return "\\&" + text;
}

std::string roff_bold(const std::string& text) { return "\\fB" + as_roff(text) + "\\fR"; }
std::string roff_italic(const std::string& text) { return "\\fI" + as_roff(text) + "\\fR"; }

std::string flag_usage(const std::string& names, const Flag& flag) {
  return roff_bold(names) + (flag.value.empty() ? "" : ' ' + roff_italic(flag.value));
}

std::string command_section(const CommandLine& command) {
  std::string usage = roff_bold("railfab " + command.name);
  std::string entries;
  for (const Argument& argument : command.arguments) {
    const std::string name = roff_italic(argument.name) + (argument.repeatable ? "..." : "");
    usage += ' ' + name;
    entries += fmt::format(".TP\n{}\n{}.\n", name, as_roff(argument.help));
  }
  for (const Flag& flag : command.flags) {
    if (flag.use == Flag::Use::required) {
      usage += ' ' + flag_usage(split(flag.names, ',').front(), flag);
    }
    entries += fmt::format(".TP\n{}\n{}.{}\n", flag_usage(replace_all(flag.names, ",", ", "), flag),
                           as_roff(flag.help),
                           flag.use == Flag::Use::repeatable ? " It may be repeated." : "");
  }
  return fmt::format(".SS \"{}\"\n{} {}\n.PP\n{}.\n{}", command.name, usage,
                     command.run ? "[\\fIFLAG\\fR]..." : "\\fICOMMAND\\fR ...",
                     as_roff(command.help), entries);
}

}  // namespace

std::string manual_page(const std::vector<CommandLine>& commands) {
  std::string sections;
  for (const CommandLine& command : commands) {
    sections += command_section(command);
  }
  return replace_all(replace_all(std::string(manual_template()), "@VERSION@", RAILFAB_VERSION),
                     "@COMMANDS@\n", sections);
}

}  // namespace railfab
