#include "topo/validate/validate.hpp"

#include <algorithm>

#include "topo/inventory/topology_writer.hpp"
#include "topo/loader/own_release.hpp"
#include "topo/validate/checks.hpp"
#include "topo/validate/graph_checks.hpp"
#include "topo/validate/hardware.hpp"

namespace topo {
namespace {

/// Adds a note if the newest release of a library takes a file that an older one does not.
void noteOlderReleases(const Input& input, const Release& release, const ParsedFile& file, FileKind kind,
                       Findings& findings) {
  if (release.name != newestRelease(release.library).name || isFatal(findings.verdict())) return;
  for (const auto& older : olderReleases(release.library)) {
    // Parsing again is the dear part, so it is done only for a file that reaches what the older one lacks.
    const auto mostElements = kind == FileKind::Graph ? older.mostGraphElements : older.mostElements;
    const bool mayFail = (file.hasSingleQuotes && !older.singleQuotes) ||
                         file.mostChildren > older.mostChildren || file.recognisedElements > mostElements;
    if (!mayFail) continue;
    Findings theirs;
    input.parse(older, kind, theirs);
    for (auto& finding : theirs.all()) {
      if (!isFatal(finding.effect)) continue;
      auto& note = findings
                       .add(Rule::OlderRelease, finding.span, "{} loads this file, but {}", release.title,
                            finding.message())
                       .note("see `topo validate --for {}`", older.name)
                       .advise(finding.fix);
      note.edits = std::move(finding.edits);
      return;
    }
  }
}

void checkHardware(const FileUnderCheck& subject) {
  const Locator locate = [&](const Device& device, Aspect aspect) {
    return aspect == Aspect::PcieLink ? subject.origins.devices[device.index]->spanOf(Key::LinkSpeed)
                                      : subject.origins.accelerators[device.index]->span;
  };
  checkLinkMaxima(subject.inventory, findSlowLinks(subject.inventory), locate, subject.findings);
  checkNpus(subject.inventory, locate, subject.findings);
}

FileReport validateTopology(const Input& input, const Release& release, const ValidationOptions& options) {
  Findings findings;
  const auto file = input.parse(release, FileKind::Topology, findings);

  const bool hasTree = file.nestingIsSound && file.outline.root() != nullptr;
  const bool merges =
      hasTree && options.against != nullptr && file.recognisedElements <= release.mostElements;
  const auto merged = merges
                          ? std::optional(mergeWithMachine(file.outline, *options.against, release, findings))
                          : std::nullopt;
  const auto merge = merged             ? merged->ofFile
                     : options.complete ? Merge::none(file.outline)
                                        : Merge::assumed(file.outline, release);
  FileUnderCheck subject{*input.source, release, file, merge, findings};
  if (merged) {
    subject.merged = &*merged;
    subject.fabric = buildFabric(merged->outline, release, merged->ofOutline, findings);
    checkMerged(subject, *options.against);
  } else if (hasTree) {
    subject.fabric = buildFabric(file.outline, release, merge, findings);
  }
  checkElements(subject, FileKind::Topology);
  checkAttributes(subject);
  checkValues(subject);
  if (hasTree) {
    subject.inventory = inventoryOf(file.outline, subject.origins);
    if (options.against != nullptr) checkAgainst(subject, *options.against);
    checkIdentities(subject);
    checkPeerLinks(subject);
    checkHardware(subject);
    checkPerformance(subject);
    checkPortability(subject);
    if (merged) checkFileIsNeeded(subject, *options.against);
  }
  noteOlderReleases(input, release, file, FileKind::Topology, findings);
  return makeReport(input.source, release, std::move(findings), file.outline, file.comments, options.ignored);
}

FileReport validateGraphs(const Input& input, const Release& release, const ValidationOptions& options) {
  if (options.against == nullptr) return loadGraphs(input, release, nullptr, options.ignored).report;
  const auto topology = topologyOf(*options.against, release.nodeOfUnplacedDevices);
  const Outline outline(topology);
  return loadGraphs(input, release, &outline, options.ignored).report;
}

}  // namespace

std::vector<FileReport> validateInput(const Input& input, const ValidationOptions& options,
                                      std::optional<FileKind> kind) {
  const auto header = readHeader(*input.source);
  const bool isGraph = kind.value_or(header.kind) == FileKind::Graph;
  // A graph file does not tell whose it is.
  const auto& own = isGraph && options.against != nullptr ? releaseOf(*options.against)
                                                          : releaseOfFile(isGraph ? "" : header.version);
  std::vector<FileReport> reports;
  for (const auto& release : options.releases.empty() ? std::span(&own, 1) : std::span(options.releases)) {
    Remarks remarks;
    const auto configured =
        options.settings.empty() ? std::nullopt : std::optional(options.settings.applyTo(release, remarks));
    reports.push_back(
        (isGraph ? validateGraphs : validateTopology)(input, configured ? *configured : release, options));
    reports.back().remarks = std::move(remarks);
  }
  markSharedFindings(reports);
  return reports;
}

LoadedGraphs loadGraphs(const Input& input, const Release& release, const Outline* topology,
                        const std::set<Rule>& ignored) {
  Findings findings;
  LoadedGraphs loaded{input.parse(release, FileKind::Graph, findings), {}, {}};
  const auto& file = loaded.file;
  const auto merge = Merge::none(file.outline);
  const FileUnderCheck subject{*input.source, release, file, merge, findings};
  if (file.nestingIsSound) loaded.graphs = importGraphs(file.outline, release, findings);
  checkElements(subject, FileKind::Graph);
  checkAttributes(subject);
  checkValues(subject);
  for (const auto& graph : loaded.graphs) checkGraph(graph, release, findings);
  if (topology != nullptr) {
    const auto node = inventoryOf(*topology);
    const PathMatrix matrix(node, fabricFor(loaded.graphs, fabricOf(*topology, release), release), release,
                            PathStage::AfterPolicy);
    for (auto& graph : loaded.graphs)
      checkRoutes(graph, resolveGraph(graph, matrix, findings), matrix, findings);
  }
  noteOlderReleases(input, release, file, FileKind::Graph, findings);
  loaded.report =
      makeReport(input.source, release, std::move(findings), file.outline, file.comments, ignored);
  return loaded;
}

}  // namespace topo
