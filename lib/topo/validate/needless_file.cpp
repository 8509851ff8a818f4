#include <algorithm>
#include <map>

#include "topo/fabric/paths.hpp"
#include "topo/validate/checks.hpp"

namespace topo {
namespace {

/// Each GPU's hardware path to each GPU and net, by their names.
auto pathTableOf(const Fabric& fabric, const Release& release) {
  const Paths paths(fabric, release);
  std::map<std::pair<std::string, std::string>, std::pair<PathType, double>> table;
  for (const auto kind : {NodeKind::Gpu, NodeKind::Net}) {
    for (const auto to : fabric.all(kind)) {
      for (const auto gpu : fabric.all(NodeKind::Gpu)) {
        const auto& path = paths.hardware(gpu, to);
        table[{fabric.nodes[gpu].name, fabric.nodes[to].name}] = {path.type, path.bandwidth};
      }
    }
  }
  return table;
}

}  // namespace

void checkFileIsNeeded(const FileUnderCheck& subject, const Inventory& machine) {
  const auto isFault = [](const Finding& finding) {
    return finding.severity == Severity::Error || finding.rule == Rule::AttributeOverride ||
           finding.rule == Rule::DevPinned || finding.rule == Rule::SettingIgnored;
  };
  if (machine.source != Inventory::Source::Machine || subject.merged->gpus.empty() ||
      std::ranges::any_of(subject.findings.all(), isFault))
    return;
  Findings ignored;
  const Outline noFile;
  const auto detected = mergeWithMachine(noFile, machine, subject.release, ignored);
  if (pathTableOf(subject.fabric, subject.release) !=
      pathTableOf(fabricOf(detected, subject.release), subject.release))
    return;
  subject.findings.add(Rule::NeedlessFile, subject.elements().front().span,
                       "the file changes nothing: on this machine {} detects the same paths without it",
                       subject.release.title);
}

}  // namespace topo
