#include "topo/validate/report.hpp"

#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/findings/causes.hpp"

namespace topo {
namespace {

/// How many elements start at or before `offset`; so, counting from 1, the one in whose tag it lies.
std::size_t elementsUpTo(const Outline& outline, std::uint32_t offset) {
  const auto elements = outline.elements();
  return static_cast<std::size_t>(
      std::partition_point(elements.begin(), elements.end(),
                           [&](const auto& each) { return each.span.offset <= offset; }) -
      elements.begin());
}

/// The device in whose tags an offset lies, if any.
std::optional<BusId> deviceAt(const Outline& outline, std::uint32_t offset) {
  const auto count = elementsUpTo(outline, offset);
  if (count == 0 || offset > outline.elements()[count - 1].tagSpan().end()) return std::nullopt;
  const auto* pci = outline.elements()[count - 1].enclosing(Tag::Pci);
  return pci != nullptr ? BusId::parseTyped(pci->text(Key::BusId)) : std::nullopt;
}

/// A plain word that is like no rule is taken for part of a reason, and passed over.
void reportUnknownRule(const SourceText& source, std::string_view word, Findings& findings) {
  const auto near = ruleMeantBy(word);
  if (!near && word.find_first_of("-_", 1) >= word.size() - 1) return;
  const auto start = static_cast<std::size_t>(word.data() - source.text().data());
  auto& finding = findings.add(Rule::IgnoreUnknown, Span::between(start, start + word.size()),
                               "there is no rule \"{}\", so this silences nothing", word.substr(0, 64));
  if (near) finding.advise(fmt::format("did you mean {}?", *near));
}

/// `<!-- topo-ignore: rule, rule -->` silences them for the next element.
std::set<std::pair<std::size_t, Rule>> silencedRules(const SourceText& source, const Outline& outline,
                                                     const std::vector<Span>& comments, Findings& findings) {
  constexpr std::string_view kMarker = "topo-ignore";
  std::set<std::pair<std::size_t, Rule>> silenced;
  for (const auto comment : comments) {
    const auto text = trimmed(source.at(comment));
    if (!text.starts_with(kMarker)) continue;
    for (const auto word : split(text.substr(kMarker.size()), ":, \t\r\n")) {
      if (const auto* info = findRule(word)) {
        silenced.emplace(elementsUpTo(outline, comment.offset) + 1, info->rule);
      } else {
        reportUnknownRule(source, word, findings);
      }
    }
  }
  return silenced;
}

}  // namespace

const Finding* FileReport::cause() const {
  const auto found = std::ranges::find(diagnostics, verdict, &Finding::effect);
  return verdict == LoadResult::Loads || found == diagnostics.end() ? nullptr : &*found;
}

void markSharedFindings(std::vector<FileReport>& reports) {
  if (reports.size() < 2) return;
  using Identity = std::pair<FindingKey, LoadResult>;
  std::map<std::pair<Identity, int>, Finding*> firsts;
  for (auto& report : reports) {
    std::map<Identity, int> counts;
    for (auto& finding : report.diagnostics) {
      const Identity identity{finding.key(), finding.effect};
      const auto [first, isNew] = firsts.try_emplace({identity, counts[identity]++}, &finding);
      if (isNew) continue;
      finding.isShared = true;
      first->second->note("the same for {}", report.libraryTitle);
    }
  }
}

FileReport makeReport(std::shared_ptr<const SourceText> source, const Release& release, Findings findings,
                      const Outline& outline, const std::vector<Span>& comments,
                      const std::set<Rule>& ignored) {
  sayEachFaultOnce(findings);
  FileReport report{std::move(source), release.name, release.title, release.origin, findings.verdict()};

  const auto silenced = silencedRules(*report.source, outline, comments, findings);
  for (auto& finding : findings.all()) {
    if (ignored.contains(finding.rule) ||
        silenced.contains({elementsUpTo(outline, finding.span.offset), finding.rule}))
      continue;
    report.diagnostics.push_back(std::move(finding));
  }
  std::stable_sort(report.diagnostics.begin(), report.diagnostics.end(),
                   [](const auto& a, const auto& b) { return a.span.offset < b.span.offset; });
  for (auto& finding : report.diagnostics) {
    finding.position = report.source->position(finding.span.offset);
    if (!finding.device) finding.device = deviceAt(outline, finding.span.offset);
  }
  return report;
}

}  // namespace topo
