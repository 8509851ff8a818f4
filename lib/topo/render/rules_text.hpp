#pragma once

#include "topo/diff/difference.hpp"
#include "topo/findings/rule.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// The rules' names, by family.
std::string renderRuleList(const Style& style);
std::string renderRule(const RuleInfo& rule, const Style& style);
/// The manual's page of rules.
std::string renderRulesMarkdown();

std::string renderDifferenceKind(const KindInfo& kind, const Style& style);

}  // namespace topo
