#include "topo/base/diagnostic.hpp"

#include <algorithm>

namespace topo {

Verdict Findings::verdict() const {
  auto worst = Verdict::Loads;
  for (const auto& finding : all_) {
    if (isFatal(finding.effect)) return finding.effect;
    worst = std::max(worst, finding.effect);
  }
  return worst;
}

Diagnostic& Findings::addText(Rule rule, Span span, std::string message) {
  const auto& info = infoOf(rule);
  return all_.emplace_back(Diagnostic{rule, info.severity, info.effect, span, std::move(message)});
}

}  // namespace topo
