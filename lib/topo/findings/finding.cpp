#include "topo/findings/finding.hpp"

#include <algorithm>

namespace topo {

LoadResult Findings::verdict() const {
  auto worst = LoadResult::Loads;
  for (const auto& finding : all_) {
    if (isFatal(finding.effect)) return finding.effect;
    worst = std::max(worst, finding.effect);
  }
  return worst;
}

Finding findingOf(Rule rule, Span span, Sentence sentence) {
  const auto& info = infoOf(rule);
  return {.rule = rule,
          .severity = info.severity,
          .effect = info.effect,
          .span = span,
          .sentence = std::move(sentence)};
}

}  // namespace topo
