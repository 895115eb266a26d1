#include "model/spec/nccl_keys.h"

#include <fmt/core.h>

#include <cctype>

#include "core/text_match.h"

namespace railfab {
namespace {

bool has_only_letters_digits_and(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || others.find(c) != std::string::npos;
  });
}

int read_minor_version(const Field& field) {
  const auto parts = split(field.text().value, '.');
  if (parts.size() < 2 || (parts[0] != "2" && parts[0] != "v2")) {
    field.refuse("is not a version of NCCL 2", "write it like 2.27 or 2.27.3");
  }
  if (parts.size() == 2 && is_one_of(parts[1], {"1", "2", "3"})) {
    field.refuse(fmt::format("is 2.{0}, which is how YAML tools rewrite a bare 2.{0}0", parts[1]),
                 fmt::format(R"(write "2.{0}0" in quotes, or 2.{0}.0 if you mean that)", parts[1]));
  }
  return static_cast<int>(parse_integer({parts[1], field.node.where}, field.path, {0, 99}));
}

}  // namespace

EnvironmentVariable checked_variable(const Text& name, const Text& value) {
  if (!has_only_letters_digits_and(name.value, "_") ||
      std::isdigit(static_cast<unsigned char>(name.value[0])) != 0) {
    throw InputError({.where = name.where,
                      .cause = in_quotes(name.value) + " is not the name of a variable",
                      .fix = "write it like NCCL_IB_QPS_PER_CONNECTION"});
  }
  if (!has_only_letters_digits_and(value.value, "_.,:/=^+@%-")) {
    throw InputError({.where = value.where,
                      .cause = fmt::format("{} is {}, which a shell would not read as plain text",
                                           name.value, in_quotes(value.value)),
                      .fix = "use only letters, digits and _ . , : / = ^ + @ % -"});
  }
  return {name.value, value};
}

Key nccl_section(NcclSpec& nccl) {
  const auto read_env = [&nccl](const Field& field) {
    for (const Field& entry : field.entries()) {
      nccl.env.push_back(checked_variable(entry.node.key, entry.text()));
    }
  };
  return {.name = "nccl",
          .help = "how the jobs run it",
          .children = {
              {"version", "2.27", "on the hosts",
               [&nccl](const Field& field) { nccl.minor_version = read_minor_version(field); }},
              {"env", "{NCCL_IB_QPS_PER_CONNECTION: 4}", "goes to nccl.env and the prediction",
               map_of({{kAnyKey}}, read_env)},
          }};
}

}  // namespace railfab
