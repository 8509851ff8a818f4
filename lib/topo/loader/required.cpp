#include "topo/loader/required.hpp"

#include "topo/base/text.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {

const Attribute* misspellingOf(const Element& element, Key key) {
  const auto& rule = ruleFor(element.tag);
  const auto name = nameOf(key);
  for (const auto& attribute : element.attributes) {
    if (rule.find(attribute.key) == nullptr && closestWord(attribute.name, {&name, 1})) return &attribute;
  }
  return nullptr;
}

std::optional<std::string_view> attributeMeantBy(const Element& element, std::string_view name) {
  std::vector<std::string_view> absent;
  for (const auto& rule : ruleFor(element.tag).attributes) {
    if (!element.has(rule.key)) absent.push_back(nameOf(rule.key));
  }
  return closestWord(name, absent);
}

Finding& reportMissing(const Release& release, const Element& element, Key key, LoadResult effect,
                       Findings& findings) {
  const auto* slip = misspellingOf(element, key);
  auto& finding = findings.add(Rule::AttributeMissing, slip != nullptr ? slip->span : element.span,
                               "{} has no {}{}", describe(element), nameOf(key),
                               effect == LoadResult::Crashes ? ", which crashes " + release.title : "");
  finding.as(Severity::Error, effect);
  if (effect == LoadResult::Rejected)
    finding.quote("Attribute {} of node {} not found", nameOf(key), element.name);
  if (slip != nullptr) finding.advise(fmt::format("did you mean {}?", nameOf(key)));
  if (element.has(Key::Number) && !element.has(Key::Dev) && (key == Key::Dev || key == Key::Gdr))
    finding.advise(kAdviceToPin).onceFor(std::string(nameOf(key)));
  return finding;
}

}  // namespace topo
