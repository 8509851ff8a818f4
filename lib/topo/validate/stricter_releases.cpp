#include "topo/validate/stricter_releases.hpp"

#include <algorithm>
#include <array>

#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

bool passesLimitsOf(const Release& older, const FileBesideReleases& file) {
  const auto& parsed = file.parsed;
  const auto mostElements = file.kind == FileKind::Graph ? older.mostGraphElements : older.mostElements;
  return (parsed.hasSingleQuotes && !older.singleQuotes) || parsed.mostChildren > older.mostChildren ||
         parsed.recognisedElements > mostElements;
}

/// Whether something above a net leaves to detection what only some releases fill in there.
bool leavesGapsAbove(const Element& net) {
  constexpr std::array kOfPci{Key::Class, Key::LinkSpeed, Key::LinkWidth};
  constexpr std::array kOfSwitch{Key::Vendor, Key::Device, Key::SubsystemVendor, Key::SubsystemDevice};
  constexpr std::array kOfX86{Key::Vendor, Key::FamilyId, Key::ModelId};
  for (const auto* above = net.parent; above != nullptr; above = above->parent) {
    const auto has = [&](Key key) { return above->has(key); };
    if (above->tag == Tag::Cpu)
      return !has(Key::Affinity) || !has(Key::Arch) ||
             (above->text(Key::Arch) == "x86_64" && !std::ranges::all_of(kOfX86, has));
    const bool isSwitch = above->child(Tag::Pci) != nullptr;
    if (above->tag == Tag::Pci &&
        !(std::ranges::all_of(kOfPci, has) &&
          (!isSwitch || (std::ranges::all_of(kOfSwitch, has) && above->text(Key::Class) == "0x060400"))))
      return true;
  }
  return false;
}

/// Whether the releases differ in what they make of such an element, even where the newest finds nothing
/// wrong.
bool isBuiltOtherwise(const Element& element) {
  if (element.skipped) return false;
  if (element.has(Key::Keep)) return true;
  switch (element.tag) {
    case Tag::C2c: return element.parent->parent->parent->tag == Tag::Pci;
    case Tag::Cpu:
      return element.text(Key::NumaId) == "-1" ||
             element.text(Key::HostHash) != element.parent->child(Tag::Cpu)->text(Key::HostHash);
    case Tag::Net: return !element.has(Key::Name) || leavesGapsAbove(element);
    case Tag::Xgmi: return element.text(Key::TClass).starts_with(kLinkedCpuClassText);
    case Tag::Gpu: return element.parent->child(Tag::Nic) != nullptr;
    default: return false;
  }
}

/// What stops the release, or else its misreading of a file that the newest reads as meant.
const Finding* objectionIn(const FileReport& older, LoadResult ofNewest) {
  if (isFatal(older.verdict)) return older.cause();
  const auto found = std::ranges::find_if(older.diagnostics, [](const Finding& finding) {
    return finding.effect == LoadResult::Misread || finding.rule == Rule::FilledBySomeRanks;
  });
  return ofNewest == LoadResult::Loads && found != older.diagnostics.end() ? &*found : nullptr;
}

}  // namespace

void checkStricterReleases(const FileBesideReleases& file, const Release& release, Findings& findings) {
  if (release.name != newestRelease(release.library).name || isFatal(findings.verdict())) return;
  // Asking again is dear, so it is done only for a file that reaches something in which the releases differ.
  const bool mayDiffer = file.mayRunAny && file.kind == FileKind::Topology &&
                         (file.isMerged || countsOf(findings.all()).errors > 0 ||
                          std::ranges::any_of(file.parsed.outline.elements(), isBuiltOtherwise));
  const StricterRelease* objector = nullptr;
  std::optional<Finding> objection;
  for (const auto& older : stricterReleases(release.library)) {
    if (!(mayDiffer && older.isInUse) && !passesLimitsOf(older.release, file)) continue;
    const auto report = file.reportOf(older.release);
    const auto* found = objectionIn(report, findings.verdict());
    if (found == nullptr || (objection && !(isFatal(found->effect) && older.isInUse))) continue;
    objector = &older;
    objection = *found;
    if (isFatal(found->effect)) break;
  }
  if (!objection) return;
  auto& finding = findings
                      .add(Rule::OlderRelease, objection->span, "{} loads this file, but {} {}: {}",
                           release.title, objector->release.title,
                           isFatal(objection->effect) ? "does not" : "misreads it", objection->message())
                      .advise(objection->fix);
  finding.notes = objection->notes;
  finding.note("see `topo validate --for {}`", objector->release.name).edits = objection->edits;
  if (!file.mayRunAny || !objector->isInUse) finding.severity = Severity::Note;
}

}  // namespace topo
