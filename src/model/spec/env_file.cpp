#include "model/spec/env_file.h"

#include <algorithm>

#include "core/plain_text.h"

namespace railfab {
namespace {

constexpr std::string_view kNcclPrefix = "NCCL_";
constexpr std::size_t kMostEnvVariables = 1000;

struct ShellWords {
  std::vector<std::string> words;
  bool has_open_quote = false;
};

// A semicolon inside a word stays, since nccl.conf has no quotes for NCCL_ALGO=ring;allreduce:tree.
ShellWords shell_words(std::string_view line) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    const auto rest = line.substr(at + 1);
    if (quote == 0 && c == '#' && words.back().empty()) {
      break;
    }
    const bool ends_command =
        c == ';' && (rest.empty() || rest.starts_with(' ') || rest.starts_with(kNcclPrefix) ||
                     rest.starts_with("export"));
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && (c == ' ' || ends_command)) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return {words, quote != 0};
}

// srun's --export=ALL,A=1,B=2, --env=A=1 and the items of a list in JSON hold assignments too.
std::vector<std::string> with_flags_taken_apart(const std::vector<std::string>& words) {
  std::vector<std::string> parts;
  for (std::string word : words) {
    if (word.starts_with("--") || word.starts_with("ALL,")) {
      word = replace_all(replace_all(word, "=NCCL_", "\nNCCL_"), ",NCCL_", "\nNCCL_");
    }
    word.erase(word.find_last_not_of(",\\") + 1);
    std::ranges::move(split(word, '\n'), std::back_inserter(parts));
  }
  std::erase(parts, "");
  return parts;
}

// As in csh, a Dockerfile, Kubernetes or Python. `$NAME`, `export NAME` and `-x NAME` set nothing.
bool sets_in_another_form(const std::vector<std::string>& words) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    const std::string_view before = index > 0 ? words[index - 1] : std::string_view();
    const bool is_named = word.starts_with(kNcclPrefix) && word.find('=') == std::string::npos;
    if (word.find("[NCCL_") != std::string::npos ||
        (before == ":" && word.starts_with("${NCCL_")) ||
        (is_named && (word.ends_with(':') || before == "name:" || before == "setenv" ||
                      before == "ENV" || before == "INFO"))) {
      return true;
    }
  }
  return false;
}

void read_env_line(const Text& line, std::vector<EnvironmentVariable>& variables) {
  const auto [whole_words, has_open_quote] = shell_words(line.value);
  const std::vector<std::string> words = with_flags_taken_apart(whole_words);
  if (words.empty() || words.front() == "echo") {
    return;
  }
  const auto refuse = [&](const char* problem) {
    throw InputError(
        {.where = line.where,
         .cause = in_quotes(line.value) + problem,
         .fix = "write it like NCCL_IB_QPS_PER_CONNECTION=4, with no space beside the ="});
  };
  if (sets_in_another_form(words)) {
    refuse(" is not NAME=VALUE");
  }
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (!word.starts_with(kNcclPrefix)) {
      continue;
    }
    const auto equals = word.find('=');
    const std::string_view next = index + 1 < words.size() ? words[index + 1] : std::string_view();
    const bool is_parted = equals == std::string::npos ? index == 0 || next.starts_with('=')
                                                       : word.ends_with('=') && !next.empty() &&
                                                             !next.starts_with(kNcclPrefix);
    if (has_open_quote || is_parted) {
      refuse(has_open_quote ? " has a quote that is not closed" : " is not NAME=VALUE");
    }
    if (equals == std::string::npos && words.front() != "unset") {
      continue;
    }
    const std::string name = word.substr(0, equals);
    std::erase_if(variables, [&](const auto& earlier) { return earlier.name == name; });
    if (name.size() + 1 < word.size()) {
      variables.push_back(
          {name, {std::string(unquoted(std::string_view(word).substr(equals + 1))), line.where}});
    }
    if (variables.size() > kMostEnvVariables) {
      throw InputError({"limit", line.where,
                        "the file sets over " + counted(kMostEnvVariables, "variable"),
                        "keep only those that NCCL knows"});
    }
  }
}

}  // namespace

std::vector<EnvironmentVariable> read_env_file(const File& file, Warnings& warnings) {
  require_utf8(file.content, {file.path, 1});
  // Not `plain_text`, since a prompt's line may set a variable.
  const std::string text = replace_all(plain_characters(file.content), "\t", " ");
  std::vector<EnvironmentVariable> variables;
  int number = 0;
  for (const std::string& line : split(text, '\n')) {
    read_env_line({line, {file.path, ++number}}, variables);
  }
  if (variables.empty()) {
    warnings.push_back({"no_variables",
                        {file.path},
                        "the file sets none of NCCL's variables",
                        "write them like NCCL_IB_QPS_PER_CONNECTION=4"});
  }
  return variables;
}

}  // namespace railfab
