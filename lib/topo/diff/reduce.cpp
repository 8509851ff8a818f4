#include <fmt/format.h>

#include "topo/base/text.hpp"
#include "topo/diff/compare.hpp"

#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// Empty for a value that says nothing, or that is not compared.
std::string comparedValue(const Element& element, const AttributeRule& rule, std::string_view text) {
  switch (rule.key) {
    case Key::HostHash:
    case Key::Guid:
    case Key::UniqueId:
    case Key::Keep:
    case Key::Rank: return "";
    case Key::Name: return element.tag == Tag::System ? "" : std::string(text);
    case Key::Gcn: return gcnName(text);
    case Key::Affinity: return cpusOf(element) ? cpusOf(element)->mask() : "";
    case Key::LinkSpeed:
    case Key::CurrentLinkSpeed: {
      const auto generation = PcieLink::parse(text, "").generation;
      return generation ? speedSpelling(*generation) : "";
    }
    case Key::LinkWidth:
    case Key::CurrentLinkWidth: {
      const auto lanes = PcieLink::parse("", text).lanes;
      return lanes ? std::to_string(*lanes) : "";
    }
    default: break;
  }
  if (rule.type == ValueType::PciClass) return lowerCase(text);
  const auto number = rule.type == ValueType::Integer ? numberOf(trimmed(text)) : std::nullopt;
  if (!number) return std::string(text);
  if (element.tag == Tag::Pci) return *number != 0 ? fmt::format("{:#06x}", *number) : "";
  return std::to_string(*number);
}

void copyCompared(const Element& element, pugi::xml_node node) {
  for (const auto& rule : ruleFor(element.tag).attributes) {
    const auto* attribute = element.find(rule.key);
    if (attribute == nullptr) continue;
    const auto value = comparedValue(element, rule, attribute->value);
    if (!value.empty()) node.append_attribute(nameOf(rule.key).data()).set_value(value.c_str());
  }
  for (const auto& child : element.children()) {
    if (!child.skipped) copyCompared(child, append(node, child.tag));
  }
}

/// The child of `parent` that is the same element as `node` on another host.
pugi::xml_node counterpartIn(pugi::xml_node parent, pugi::xml_node node) {
  for (const auto child : parent.children(node.name())) {
    const auto isSame = [&](Key key) { return get(child, key) == get(node, key); };
    if (isSame(Key::BusId) && isSame(Key::NumaId) && isSame(Key::Name) && isSame(Key::Target)) return child;
  }
  return {};
}

bool learnBelow(pugi::xml_node reference, pugi::xml_node host) {
  bool learnt = false;
  for (const auto node : host.children()) {
    auto own = counterpartIn(reference, node);
    if (!own) continue;
    for (const auto attribute : node.attributes()) {
      // Of these, absence is a value.
      const auto key = keyNamed(attribute.name());
      if (own.attribute(attribute.name()) || key == Key::CurrentLinkSpeed || key == Key::CurrentLinkWidth ||
          key == Key::State)
        continue;
      own.append_copy(attribute);
      learnt = true;
    }
    learnt = learnBelow(own, node) || learnt;
  }
  return learnt;
}

}  // namespace

bool learnUnknownValues(Document& reference, const Document& host) {
  return learnBelow(reference.root(), host.root());
}

Document reducedForComparison(const Document& document) {
  Document reduced(document.source().name());
  const Outline outline(document);
  copyCompared(*outline.root(), reduced.root());
  // A host none of whose drivers answers is not a template, and only its name tells them apart.
  if (!isTemplate(outline) && isTemplate(Outline(reduced))) set(reduced.root(), Key::Name, "host");
  return reduced;
}

}  // namespace topo
