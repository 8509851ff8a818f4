#include "topo/findings/rule.hpp"

#include <algorithm>
#include <array>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {

std::string_view nameOf(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames{"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(severity));
}

std::string_view nameOf(LoadResult verdict) {
  constexpr std::array<std::string_view, 4> kNames{"loads", "misread", "rejected", "crashes"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

const RuleInfo& infoOf(Rule rule) {
  return allRules()[static_cast<std::size_t>(rule)];
}

const RuleInfo* findRule(std::string_view name) {
  const auto rules = allRules();
  const auto found =
      std::find_if(rules.begin(), rules.end(), [&](const auto& info) { return info.name == name; });
  return found == rules.end() ? nullptr : &*found;
}

std::optional<std::string_view> ruleMeantBy(std::string_view word) {
  std::vector<std::string_view> names;
  for (const auto& info : allRules()) names.push_back(info.name);
  return closestWord(word, names);
}

const RuleInfo& ruleNamed(std::string_view name) {
  if (const auto* info = findRule(name)) return *info;
  const auto near = ruleMeantBy(name);
  throw BadValue(name, "unknown rule \"{}\"; {}", name,
                 near ? fmt::format("did you mean {}?", *near) : "`topo explain` lists them");
}

}  // namespace topo
