#include "arguments.hpp"
#include "console.hpp"
#include "topo/render/rules_text.hpp"

namespace topo {
namespace {

struct ExplainArguments {
  std::optional<std::string> rule;
  std::string format;
  std::optional<std::string> output;
};

ExitStatus runExplain(const ExplainArguments& arguments) {
  Output out(arguments.output);
  if (arguments.format == "markdown") {
    if (arguments.rule) throw Error("--format markdown writes the page of all rules, so it takes no RULE");
    out.finish(renderRulesMarkdown());
  } else if (const auto kind = findDifferenceKind(arguments.rule.value_or(""))) {
    out.finish(renderDifferenceKind(infoOf(*kind), out.style()));
  } else {
    out.finish(arguments.rule ? renderRule(ruleNamed(*arguments.rule), out.style())
                              : renderRuleList(out.style()));
  }
  return ExitStatus::Clean;
}

}  // namespace

Command explainCommand() {
  const auto arguments = std::make_shared<ExplainArguments>();
  return {"Give a rule's cause, cost and cure",
          {{"RULE", "", "The name in brackets after a finding or a difference; without one, list them all",
            &arguments->rule},
           formatOption(arguments->format, {"text", "markdown"}),
           outputOption(arguments->output)},
          {{"topo explain link-speed-unknown", "Explain one rule."}, {"topo explain", "List the rules."}},
          [arguments](Remarks& /*remarks*/) { return runExplain(*arguments); }};
}

}  // namespace topo
