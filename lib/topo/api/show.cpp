#include "topo/api/show.hpp"

#include "topo/detect/file_forms.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/loader/dialect.hpp"
#include "topo/trim/trim.hpp"

namespace topo {
namespace {

std::string render(const ViewRequest& request, const ViewOptions& options, Remarks& remarks) {
  if (options.policy && !options.view.showsPaths)
    throw Error("--policy changes paths, so it needs --format paths or matrix");
  if (options.against && !options.view.showsPaths)
    throw Error("--against shows merged paths, so it needs --format paths or matrix");
  if (options.isPinned && !options.view.isTopologyFile && !options.against)
    throw Error("--pinned is a form of the topology file, so it needs --format xml");
  if (options.anonymizes && !options.view.isOfHardware)
    throw Error("--anonymize needs --format inventory; `topo dump` then makes any other view of the result");
  const auto machine =
      options.against
          ? std::optional(
                OpenedNode::open(*options.against, remarks).inventory(remarks, Listing::WithVirtualOnes))
          : std::nullopt;
  return options.view.render(
      {request.document, options.settings.applyTo(request.release, remarks), request.source, options.style,
       options.policy, request.isAsRead, machine ? &*machine : nullptr, options.anonymizes},
      remarks);
}

ReleaseChoice releaseToWrite(const ViewOptions& options) {
  return options.view.isOfHardware ? ReleaseChoice() : options.release;
}

/// A file for jobs suits every release, so it does not depend on the one that is installed.
const Release& ownReleaseOf(const OpenedNode& node, const Document& document, const ViewOptions& options) {
  return options.view.isTopologyFile && !options.isPinned ? releaseOf(document) : node.releaseOf(document);
}

/// Whether what is shown is a file that a job may be given, or what a job makes of one.
bool isForJobs(const ViewOptions& options) {
  return (options.view.isTopologyFile || options.against) && !options.isPinned;
}

Document topologyToShow(const OpenedNode& node, bool asTemplate, const ViewOptions& options,
                        Remarks& remarks) {
  return node.topology({.release = releaseToWrite(options),
                        .marksUnplaced = options.view.isOfHardware,
                        .asksSecondOpinions = options.view.isOfHardware,
                        .isForJobs = isForJobs(options) && !asTemplate},
                       remarks);
}

bool hasAccelerator(const Document& document) {
  return std::ranges::any_of(inventoryOf(document).devices, &Device::computes);
}

void makeTemplate(Document& document, const ViewOptions& options, Remarks& remarks) {
  if (options.view.isTopologyFile) remarkOnNarrowLinks(inventoryOf(document), remarks);
  trimToTemplate(document);
}

/// Paths are those that the chosen release finds in the file as it stands. Any other view is of the file in
/// its dialect.
std::string convertAndRender(const OpenedNode& node, Document& document, bool isAsRead,
                             const ViewOptions& options, Remarks& remarks) {
  const auto& own = ownReleaseOf(node, document, options);
  const auto& release = options.release.over(own);
  const bool converts =
      releaseToWrite(options).askedFor(own) != nullptr && node.machine() == nullptr &&
      (release.gpuVendor != own.gpuVendor || !options.view.showsPaths || !node.isTopologyFile());
  if (converts) convertTo(release, document, remarks);
  if (options.isPinned) pin(document, release);
  return render({.document = document,
                 .release = release,
                 .source = &node,
                 .isAsRead = isAsRead && !converts && !options.isPinned},
                options, remarks);
}

}  // namespace

std::string showDetected(const OpenedNode& node, DetectRequest request, const ViewOptions& view,
                         Remarks& remarks) {
  const auto& machine = node.requireMachine("detection");
  request.options.release = releaseToWrite(view);
  request.options.marksUnplaced = request.options.asksSecondOpinions = view.view.isOfHardware;
  request.options.isForJobs = isForJobs(view) && !request.asTemplate;
  auto document = request.from
                      ? OpenedNode::open(*request.from, remarks).topology({.release = view.release}, remarks)
                      : Document();
  detectInto(document, machine, request.options, remarks);
  const auto& release = view.release.over(ownReleaseOf(node, document, view));
  if (request.options.selection.empty() && !hasAccelerator(document))
    remarks.emplace_back(
        "found no GPU or NPU; if the machine has any, `topo check` says why they are not seen");
  if (request.asTemplate) makeTemplate(document, view, remarks);
  if (view.isPinned) pin(document, release);
  return render({document, release, request.asTemplate ? nullptr : &node}, view, remarks);
}

std::string showNode(const OpenedNode& node, const ViewOptions& view, Remarks& remarks) {
  auto document = topologyToShow(node, false, view, remarks);
  return convertAndRender(node, document, node.isTopologyFile(), view, remarks);
}

std::string showTrimmed(const OpenedNode& node, const Selection& selection, bool asTemplate,
                        const ViewOptions& view, Remarks& remarks) {
  auto document = topologyToShow(node, asTemplate, view, remarks);
  if (!selection.empty() || !asTemplate) trimAsAsked(document, selection, false, remarks);
  if (asTemplate) makeTemplate(document, view, remarks);
  if (asTemplate && node.guessesLinks()) leaveUnknownLinksOut(document);
  return convertAndRender(node, document, false, view, remarks);
}

ShownGuestTemplate showGuestTemplate(const OpenedNode& host, const Selection& selection,
                                     const std::string& guest, const DeviceMap& map, const ViewOptions& view,
                                     Remarks& remarks) {
  auto document = host.topology({}, remarks);
  if (!selection.empty()) trimToSelection(document, selection, remarks);
  Remarks saidByTheView;
  const auto guestNode = OpenedNode::open(guest, remarks).inventory(remarks, Listing::WithVirtualOnes);
  const auto release =
      view.settings.applyTo(view.release.over(installedOr(releaseOf(document), guestNode)), saidByTheView);
  auto result = makeGuestTemplate(inventoryOf(document), guestNode, map, release, remarks);
  return {render({result.document, release}, view, remarks), std::move(result.check)};
}

}  // namespace topo
