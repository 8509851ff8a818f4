#include <fmt/ranges.h>

#include "generators.hpp"
#include "topo/base/text.hpp"
#include "topo/diff/difference.hpp"
#include "topo/findings/rule.hpp"

namespace topo {
namespace {

/// The words that may stand for an option's value or an operand, separated by spaces.
std::string wordsFor(const Option& option) {
  const auto& placeholder = option.placeholder();
  std::vector<std::string_view> words(option.choices.begin(), option.choices.end());
  if (placeholder == "LIBRARY") words = {"nccl", "rccl", "sccl"};
  if (placeholder == "INSTANT") words = {"peak", "end"};
  if (placeholder == "KIND") {
    for (const auto& kind : allDifferenceKinds()) words.push_back(kind.name);
  }
  if (placeholder == "RULE") {
    for (const auto& rule : allRules()) words.push_back(rule.name);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

std::string zshQuoted(std::string_view text) {
  std::string out;
  for (const char c : text)
    out += c == '\'' ? "'\\''" : contains("[]:", {&c, 1}) ? std::string{'\\', c} : std::string(1, c);
  return out;
}

}  // namespace

std::string bashCompletion(const std::vector<Command>& commands) {
  std::string names;
  std::string values;
  std::string flags;
  for (const auto& command : commands) {
    names += command.name + ' ';
    std::string own = "--help";
    std::string operands;
    for (const auto& option : command.options) {
      if (option.isOperand()) {
        operands = wordsFor(option);
        continue;
      }
      for (const auto flag : split(option.flags, ",")) {
        own += fmt::format(" {}", flag);
        if (!option.value.empty())
          values += fmt::format("    {}:{}) words='{}' ;;\n", command.name, flag, wordsFor(option));
      }
    }
    flags += fmt::format("    {}:*) [[ $current == -* ]] && words='{}' || words='{}' ;;\n", command.name, own,
                         operands);
  }
  return fmt::format(
      "# shellcheck shell=bash\n# Made by share/dev/regenerate.\n_topo() {{\n  local "
      "current=${{COMP_WORDS[COMP_CWORD]}} words=\n"
      "  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}} in\n{}{}  esac\n"
      "  ((COMP_CWORD == 1)) && words='{}--help --version'\n"
      "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}}\ncomplete -o default -F _topo "
      "topo\n",
      values, flags, names);
}

std::string zshCompletion(const std::vector<Command>& commands) {
  std::string out =
      "#compdef topo\n# Made by share/dev/regenerate.\n\nif (( CURRENT == 2 )); then\n  local -a "
      "topo_commands=(\n";
  for (const auto& command : commands)
    out += fmt::format("    '{}:{}'\n", command.name, zshQuoted(command.summary));
  out +=
      "  )\n  _describe command topo_commands\n  return\nfi\n\nshift words\n(( CURRENT-- ))\ncase $words[1] "
      "in\n";
  for (const auto& command : commands) {
    out += fmt::format("  {})\n    _arguments '--help[Print help]'", command.name);
    for (const auto& option : command.options) {
      const auto words = wordsFor(option);
      const auto action = words.empty() ? "_files" : "(" + words + ")";
      const auto* const repeats = std::holds_alternative<std::vector<std::string>*>(option.target) ? "*" : "";
      if (option.isOperand()) {
        out += fmt::format(" \\\n      '{}:{}:{}'", repeats, option.flags, action);
        continue;
      }
      for (const auto flag : split(option.flags, ",")) {
        out += fmt::format(" \\\n      '{}{}[{}]{}'", repeats, flag, zshQuoted(option.help),
                           option.value.empty() ? "" : ":" + option.value + ":" + action);
      }
    }
    out += "\n    ;;\n";
  }
  return out + "esac\n";
}

}  // namespace topo
