#include "topo/validate/validate.hpp"

#include <algorithm>

#include "topo/inventory/topology_writer.hpp"
#include "topo/loader/own_release.hpp"
#include "topo/validate/checks.hpp"
#include "topo/validate/graph_checks.hpp"
#include "topo/validate/hardware.hpp"
#include "topo/validate/stricter_releases.hpp"

namespace topo {
namespace {

void checkHardware(const FileUnderCheck& subject) {
  const Locator locate = [&](const Device& device, Aspect aspect) {
    return aspect == Aspect::PcieLink ? subject.origins.devices[device.index]->spanOf(Key::LinkSpeed)
                                      : subject.origins.accelerators[device.index]->span;
  };
  checkLinkMaxima(subject.inventory, findSlowLinks(subject.inventory), locate, subject.findings);
  checkNpus(subject.inventory, locate, subject.findings);
}

FileReport validateTopology(const Input& input, const Release& release, const ValidationOptions& options,
                            bool mayRunAny) {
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
  const auto reportOf = [&](const Release& older) {
    Remarks saidAlready;
    return validateTopology(input, options.settings.applyTo(older, saidAlready),
                            {.complete = options.complete, .against = options.against}, false);
  };
  checkStricterReleases({file, FileKind::Topology, merged.has_value(), mayRunAny, reportOf}, release,
                        findings);
  return makeReport(input.source, release, std::move(findings), file.outline, file.comments, options.ignored);
}

FileReport validateGraphs(const Input& input, const Release& release, const ValidationOptions& options,
                          bool mayRunAny) {
  if (options.against == nullptr)
    return loadGraphs(input, release, nullptr, options.ignored, mayRunAny).report;
  const auto topology = topologyOf(*options.against, release.nodeOfUnplacedDevices);
  const Outline outline(topology);
  return loadGraphs(input, release, &outline, options.ignored, mayRunAny).report;
}

}  // namespace

std::vector<FileReport> validateInput(const Input& input, const ValidationOptions& options,
                                      std::optional<FileKind> kind) {
  const auto header = readHeader(*input.source);
  const bool isGraph = kind.value_or(header.kind) == FileKind::Graph;
  // A graph file does not tell whose it is.
  const auto& newest = releaseOfFile(isGraph ? "" : header.version);
  const auto* own = &newest;
  if (options.against != nullptr)
    own = isGraph ? &releaseOf(*options.against) : &installedOr(newest, *options.against);
  std::vector<FileReport> reports;
  for (const auto& choice : options.releases) {
    const auto& release = choice.over(*own);
    const bool mayRunAny = !choice.isGiven() && release.origin.kind == ReleaseOrigin::Kind::Default;
    Remarks remarks;
    remarkIfPastKnown(release, remarks);
    const auto configured =
        options.settings.empty() ? std::nullopt : std::optional(options.settings.applyTo(release, remarks));
    reports.push_back((isGraph ? validateGraphs : validateTopology)(input, configured ? *configured : release,
                                                                    options, mayRunAny));
    reports.back().remarks = std::move(remarks);
  }
  markSharedFindings(reports);
  return reports;
}

LoadedGraphs loadGraphs(const Input& input, const Release& release, const Outline* topology,
                        const std::set<Rule>& ignored, bool mayRunAny) {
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
  const auto reportOf = [&](const Release& older) { return loadGraphs(input, older, nullptr, {}).report; };
  checkStricterReleases({file, FileKind::Graph, false, mayRunAny, reportOf}, release, findings);
  loaded.report =
      makeReport(input.source, release, std::move(findings), file.outline, file.comments, ignored);
  return loaded;
}

}  // namespace topo
