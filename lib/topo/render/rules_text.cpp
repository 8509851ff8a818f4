#include "topo/render/rules_text.hpp"

#include <fmt/format.h>

#include "topo/base/text.hpp"

namespace topo {
namespace {

std::string paragraph(std::string_view label, std::string_view text, const Style& style) {
  constexpr std::size_t kIndent = 8;
  constexpr std::size_t kWidth = 80;
  auto out = style(Ink::Bold, fmt::format("{:{}}", label, kIndent - 1));
  auto column = kIndent - 1;
  for (const auto word : split(text, " ")) {
    if (column + 1 + word.size() > kWidth) {
      out += '\n' + std::string(kIndent - 1, ' ');
      column = kIndent - 1;
    }
    out.append(1, ' ').append(word);
    column += 1 + word.size();
  }
  return out + '\n';
}

}  // namespace

std::string renderRuleList(const Style& style) {
  std::string out;
  std::string_view family;
  for (const auto& rule : allRules()) {
    if (rule.family != family)
      out += fmt::format("{}{}\n", out.empty() ? "" : "\n", style(Ink::Bold, family = rule.family));
    out += fmt::format("  {:<26}{}\n", rule.name, nameOf(rule.severity));
  }
  out += fmt::format("\n{}\n", style(Ink::Bold, "Kinds of difference"));
  for (const auto& kind : allDifferenceKinds()) out += fmt::format("  {}\n", kind.name);
  return out + "\n`topo explain RULE` gives a rule's cause, cost and cure.\n";
}

std::string renderRule(const RuleInfo& rule, const Style& style) {
  return fmt::format("{} ({})\n\n{}{}{}", style(Ink::Bold, rule.name), nameOf(rule.severity),
                     paragraph("Cause", rule.cause, style), paragraph("Cost", rule.cost, style),
                     paragraph("Cure", rule.cure, style));
}

std::string renderDifferenceKind(const KindInfo& kind, const Style& style) {
  return fmt::format(
      "{} (a kind of difference)\n\n{}{}", style(Ink::Bold, kind.name),
      paragraph("Means", kind.meaning, style),
      paragraph("Use",
                fmt::format("`diff` and `check --expect` report it; `--ignore {}` leaves it out.", kind.name),
                style));
}

std::string renderRulesMarkdown() {
  std::string out =
      "# Rules\n\n<!-- Made by `topo explain --format markdown` from lib/topo/base/rule_table.cpp. -->\n\n"
      "Names are stable. The severity given is the usual one; a finding departs from it where its case is "
      "milder or worse.\n";
  std::string_view family;
  for (const auto& rule : allRules()) {
    if (rule.family != family) out += fmt::format("\n## {}\n", family = rule.family);
    out += fmt::format("\n### {}\n\n*{}.* {}\n\n- Cost: {}\n- Cure: {}\n", rule.name, nameOf(rule.severity),
                       rule.cause, rule.cost, rule.cure);
  }
  out += "\n## Kinds of difference\n\n| Kind | Meaning |\n|---|---|\n";
  for (const auto& kind : allDifferenceKinds())
    out += fmt::format("| `{}` | {} |\n", kind.name, kind.meaning);
  return out;
}

}  // namespace topo
