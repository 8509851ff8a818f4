#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/loader/reading.hpp"
#include "topo/loader/required.hpp"
#include "topo/validate/checks.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

std::optional<std::string_view> nearElementName(const Release& release, const Element& element) {
  if (element.tag == Tag::Nvlink || element.tag == Tag::Xgmi) return nameOf(release.gpuLink);
  std::vector<std::string_view> names;
  for (const auto& rule : schema()) {
    const bool fits = element.parent == nullptr ? rule.parents.empty() : rule.fitsIn(element.parent->tag);
    if (fits && release.reads(rule.tag)) names.push_back(rule.name);
  }
  return closestWord(element.name, names);
}

Finding& reportMisplaced(const FileUnderCheck& subject, const Element& element) {
  std::vector<std::string> parents;
  for (const auto parent : ruleFor(element.tag).parents) {
    if (parent != Tag::Seen) parents.push_back(fmt::format("<{}>", nameOf(parent)));
  }
  return subject.findings
      .add(Rule::MisplacedElement, element.span, "{} ignores <{}> {}", subject.release.title, element.name,
           element.parent != nullptr ? fmt::format("inside <{}>", element.parent->name) : "as the root")
      .advise(parents.empty() ? "it is the root of its own kind of file"
                              : fmt::format("it belongs inside {}{}", parents.front(),
                                            parents.size() > 1 ? " or " + parents.back() : ""));
}

Finding& reportUnknown(const FileUnderCheck& subject, const Element& element) {
  auto& finding =
      subject.findings.add(Rule::UnknownElement, element.span, "{} does not know <{}>, and ignores it",
                           subject.release.title, element.name.substr(0, 64));
  if (const auto near = nearElementName(subject.release, element))
    return finding.advise(fmt::format("did you mean <{}>?", *near));
  const auto inside = element.descendants();
  if (std::any_of(inside.begin(), inside.end(), [](const auto& each) { return each.tag != Tag::Unknown; })) {
    return finding.note("the elements inside it are ignored with it");
  }
  return finding.as(element.tag == Tag::Unknown ? Severity::Note : Severity::Warning, LoadResult::Loads);
}

void reportUnseenDevice(const FileUnderCheck& subject, const Element& wrapper) {
  subject.findings
      .add(Rule::DeviceDropped, wrapper.span, "{} silently leaves out what <seen> holds of {}",
           subject.release.title, wrapper.parent->text(Key::BusId))
      .advise(kAdviceToPin)
      .onceFor("seen");
}

/// One finding stands for all elements of a name inside elements of another.
using SkippedKinds = std::map<std::pair<std::string_view, std::string_view>, Finding*>;

void checkSkipped(const FileUnderCheck& subject, const Element& element, SkippedKinds& kinds) {
  // These are topo's own, and the libraries pass over them by design.
  const bool isOwn = element.tag == Tag::Npu || element.tag == Tag::Seen;
  if (isOwn && element.parent != nullptr && element.parent->tag == Tag::Pci) {
    if (element.tag == Tag::Seen && !subject.merge.detects()) reportUnseenDevice(subject, element);
    return;
  }
  const bool isKnown = subject.release.reads(element.tag) || isOwn || element.tag == Tag::Hccs;
  if (isKnown && !subject.file.nestingIsSound) return;
  auto& first = kinds[{element.name, element.parent != nullptr ? element.parent->name : ""}];
  if (first != nullptr) {
    first->alsoAt(element.span);
    return;
  }
  auto& finding = isKnown ? reportMisplaced(subject, element) : reportUnknown(subject, element);
  first = &finding;
  if (subject.release.crashesOnUnknownGpuChild && element.parent != nullptr &&
      element.parent->tag == Tag::Gpu) {
    finding.as(Severity::Error, LoadResult::Crashes).sentence =
        Sentence("<{}> inside <gpu> makes {} read out of bounds; optimised builds crash",
                 element.name.substr(0, 64), subject.release.title);
  } else {
    finding.quote("Ignoring element {}", element.name.substr(0, 64));
  }
}

void checkSomethingLoads(const FileUnderCheck& subject, FileKind kind) {
  const auto& outline = subject.file.outline;
  const auto* root = outline.root();
  if (!subject.file.nestingIsSound ||
      (root != nullptr && (kind == FileKind::Graph || root->child(Tag::Cpu) != nullptr)))
    return;
  const auto span =
      outline.elements().empty() ? Span{} : (root != nullptr ? *root : outline.elements().front()).span;
  auto& finding =
      subject.findings.add(Rule::NothingToLoad, span, "the file has no <{}>, so {} takes nothing from it",
                           root != nullptr           ? "cpu"
                           : kind == FileKind::Graph ? "graphs"
                                                     : "system",
                           subject.release.title);
  if (root == nullptr && !outline.elements().empty()) {
    const auto& first = outline.elements().front();
    finding.note("names are case-sensitive, and the root here is <{}>", first.name.substr(0, 64))
        .quote("Ignoring element {}", first.name.substr(0, 64));
  }
  if (kind == FileKind::Graph || subject.merge.detects() || !subject.release.needsCpu) return;
  finding.as(Severity::Error, LoadResult::Rejected)
      .quote("{}", root == nullptr ? "ncclTopoGetSystemFromXml: system node not found in XML"
                                   : "localHostHash = 0x0 not found in the list of system hostHashes");
}

void checkDropped(const FileUnderCheck& subject, const Element& element) {
  auto& findings = subject.findings;
  const auto& title = subject.release.title;
  if (subject.merge.detects()) {
    if (element.tag == Tag::Gpu && readInteger(element, Key::Dev) == -1) {
      findings.add(Rule::DeviceDropped, element.spanOf(Key::Dev), "{} leaves out {}, whose dev is -1", title,
                   describe(element));
    } else if (element.tag == Tag::Net && element.text(Key::Name).empty() &&
               misspellingOf(element, Key::Name) == nullptr) {
      findings.add(Rule::DeviceDropped, element.span, "this net has no name, so {} matches it with no NIC",
                   title);
    }
    return;
  }
  const auto key = element.tag == Tag::Gpu ? Key::Rank : Key::Dev;
  if (element.has(key) || isDown(element) || misspellingOf(element, key) != nullptr) return;
  auto& finding =
      findings.add(Rule::DeviceDropped, element.span, "{} silently leaves out {}, which has no {}", title,
                   describe(element), nameOf(key));
  if (key == Key::Dev && element.has(Key::Number)) finding.advise(kAdviceToPin).onceFor("number");
}

void checkHeadroom(const FileUnderCheck& subject) {
  const auto most = subject.release.mostElements;
  const auto count = subject.file.recognisedElements;
  if (count > most || count * 3 < most * 9 / 10) return;
  auto merged = count;
  for (const auto& element : subject.elements()) {
    if (!element.is(Tag::Pci) || element.descendantCount > 0 || !mayBeDevice(element)) continue;
    merged += kindOf(element) == DeviceKind::Gpu ? 1U : 2U;
  }
  if (merged * 10 <= most * 9) return;
  subject.findings.add(
      Rule::NoHeadroom, subject.elements().front().span,
      "no headroom: the file has {} elements{}, and {} holds {} with all that detection adds", count,
      merged > count ? fmt::format(", at least {} once filled in", merged) : "", subject.release.title,
      most + 1);
}

}  // namespace

void checkElements(const FileUnderCheck& subject, FileKind kind) {
  checkSomethingLoads(subject, kind);
  const auto* root = subject.file.outline.root();
  if (root == nullptr) return;
  SkippedKinds skipped;
  for (const auto& element : subject.file.outline.elements()) {
    if (element.skipped) {
      if (element.parent != nullptr ? !element.parent->skipped : subject.file.nestingIsSound)
        checkSkipped(subject, element, skipped);
    } else if (element.parent == nullptr && &element != root) {
      subject.findings.add(Rule::SecondRoot, element.span, "{} uses only the <{}> of line {}",
                           subject.release.title, root->name, subject.lineOf(*root));
    } else if ((element.tag == Tag::Gpu || element.tag == Tag::Net) && subject.file.nestingIsSound) {
      checkDropped(subject, element);
    }
  }
  if (kind == FileKind::Topology) checkHeadroom(subject);
}

}  // namespace topo
