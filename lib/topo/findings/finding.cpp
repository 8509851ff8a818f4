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

Finding& Findings::addText(Rule rule, Span span, std::string message) {
  const auto& info = infoOf(rule);
  return all_.emplace_back(Finding{rule, info.severity, info.effect, span, std::move(message)});
}

}  // namespace topo
