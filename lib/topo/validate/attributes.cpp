#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/findings/finding.hpp"
#include "topo/loader/required.hpp"
#include "topo/validate/checks.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// The edits that leave one space between the attributes of the tag at `start`, and none before its end.
std::vector<Edit> editsToTightenTag(std::string_view text, std::size_t start) {
  std::vector<Edit> edits;
  for (auto at = start + 1; at < text.size() && text[at] != '>' && text[at] != '<';) {
    if (text[at] == '"' || text[at] == '\'') {
      at = std::min(text.find(text[at], at + 1), text.size()) + 1;
    } else if (text[at] != ' ') {
      ++at;
    } else {
      const auto end = std::min(text.find_first_not_of(' ', at), text.size());
      const auto kept = end < text.size() && (text[end] == '>' || text[end] == '/') ? at : at + 1;
      if (end > kept) edits.push_back({Span::between(kept, end), ""});
      at = end;
    }
  }
  return edits;
}

/// Gives each finding of too many attributes the edits that free the slots which extra spaces take.
void proposeTighterTags(const SourceText& source, Findings& findings) {
  for (auto& finding : findings.all()) {
    if (finding.rule != Rule::TooManyAttributes) continue;
    finding.edits = editsToTightenTag(source.text(), finding.span.offset);
    if (!finding.edits.empty())
      finding.note("each extra space takes a slot").advise("leave one space between attributes");
  }
}

void reportNamelessAttribute(const FileUnderCheck& subject, const Attribute& attribute) {
  if (subject.source.at(attribute.span) != "=\"\"") return;
  subject.findings
      .add(Rule::UnknownAttribute, attribute.span,
           "an attribute has no name, which does {} no harm, but is not XML", subject.release.title)
      .as(Severity::Note, LoadResult::Loads)
      .note("the library dumps this for an extra space in the file that it was given")
      .advise("delete it")
      .repair(Span::between(attribute.span.offset - 1, attribute.span.end()), "")
      .onceFor("nameless");
}

void reportUnknownAttribute(const FileUnderCheck& subject, const Element& element,
                            const Attribute& attribute) {
  if (attribute.name.empty()) return reportNamelessAttribute(subject, attribute);
  auto& finding =
      subject.findings.add(Rule::UnknownAttribute, attribute.span, "{} never reads an attribute {} on <{}>",
                           subject.release.title, attribute.name.substr(0, 64), element.name);
  if (const auto near = attributeMeantBy(element, attribute.name); near && attribute.key == Key::Unknown) {
    finding.advise(fmt::format("did you mean {}?", *near));
    return;
  }
  std::vector<std::string> owners;
  for (const auto& rule : schema()) {
    if (rule.find(attribute.key) != nullptr) owners.push_back(fmt::format("<{}>", rule.name));
  }
  // A name is a common way to label an element.
  if (owners.empty() || attribute.key == Key::Name || attribute.key == Key::Id) {
    finding.as(Severity::Note, LoadResult::Loads);
  } else {
    finding.as(Severity::Warning, LoadResult::Loads).advise(fmt::format("it belongs on {}", listed(owners)));
  }
}

void reportRepeat(const FileUnderCheck& subject, const Attribute& first, const Attribute& repeat) {
  auto& finding = subject.findings.add(Rule::AttributeRepeated, repeat.span,
                                       "{} is given twice; {} takes the first, \"{}\"", first.name,
                                       subject.release.title, first.value);
  if (first.value == repeat.value) finding.as(Severity::Warning, LoadResult::Loads);
}

void reportStrayAttributes(const FileUnderCheck& subject, const Element& element) {
  for (const auto& attribute : element.attributes) {
    if (ruleFor(element.tag).find(attribute.key) == nullptr) {
      reportUnknownAttribute(subject, element, attribute);
    } else if (element.find(attribute.key) != &attribute) {
      reportRepeat(subject, *element.find(attribute.key), attribute);
    }
  }
}

/// Detection appends attributes without counting them. One past the last slot does no harm.
void checkSlotsAfterMerge(const FileUnderCheck& subject, const Element& element) {
  const auto& rules = ruleFor(element.tag).attributes;
  const auto mostAdded = rules.size() - (element.hasStrayAttribute ? 0 : element.attributes.size()) + 1;
  if (element.slots + mostAdded <= subject.release.attributeSlots + 1 || !subject.merge.fills(element))
    return;
  std::size_t slots =
      element.slots + (element.tag == Tag::Gpu || element.tag == Tag::Net ? 1 : 0);  // keep="1"
  for (const auto& rule : rules) {
    const bool isForeign = !subject.release.readsGcn && element.tag == Tag::Gpu &&
                           (rule.key == Key::Gcn || rule.key == Key::Arch);
    if (rule.atRunTime != AtRunTime::Untouched && !isForeign && !element.has(rule.key) &&
        subject.merge.supplies(element, rule.key))
      ++slots;
  }
  if (slots <= subject.release.attributeSlots + 1) return;
  auto& finding = subject.findings.add(
      Rule::TooManyAttributes, element.span,
      "this <{}> uses {} of {} attribute slots, and detection raises that to {}, which crashes {}",
      element.name, element.slots, subject.release.attributeSlots, slots, subject.release.title);
  finding.as(Severity::Error, LoadResult::Crashes);
}

void checkFusion(const FileUnderCheck& subject) {
  for (const auto& element : subject.elements()) {
    if (!subject.merge.fillsForSomeRanks(element) || element.tag == Tag::Gpu) continue;
    const auto key = element.tag == Tag::Cpu ? Key::Affinity : Key::Vendor;
    // No machine has a vendor for an invented switch, so no rank fills one in.
    if (element.has(key) || (element.tag == Tag::Pci && isAtInventedAddress(element))) continue;
    subject.findings
        .add(Rule::FilledBySomeRanks, element.span,
             "{} has no {}, and only some ranks of {} will fill that in", describe(element), nameOf(key),
             subject.release.title)
        .note("if the machine has it, the ranks' trees then differ, and the nets below it appear twice")
        .onceFor("");
  }
}

}  // namespace

void checkAttributes(const FileUnderCheck& subject) {
  checkFusion(subject);

  for (const auto& element : subject.elements()) {
    if (element.skipped) continue;
    if (element.hasStrayAttribute) reportStrayAttributes(subject, element);
    checkSlotsAfterMerge(subject, element);
  }
  proposeTighterTags(subject.source, subject.findings);
}

}  // namespace topo
