#include "topo/api/views.hpp"

#include <algorithm>
#include <array>

#include "topo/anonymize/inventory.hpp"
#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/inventory/json_format.hpp"
#include "topo/inventory/machine_facts.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/loader/grammar.hpp"
#include "topo/render/document_json.hpp"
#include "topo/render/dot.hpp"
#include "topo/render/matrix.hpp"
#include "topo/render/path_table.hpp"
#include "topo/render/svg.hpp"
#include "topo/render/tree.hpp"
#include "topo/validate/validate.hpp"
#include "topo/xml/safe_spelling.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

std::string viewXml(const ViewRequest& request, Remarks& remarks) {
  auto xml = writeXml(request.document);
  for (auto& sentence : limitsPassed(request.release, xml)) remarks.push_back(std::move(sentence));
  return xml;
}

std::string viewJson(const ViewRequest& request, Remarks& /*remarks*/) {
  auto plain = request.document.clone();
  respellPlainly(plain);
  return renderDocumentJson(plain);
}

/// Says so if the release would not load what is about to be shown, or would read it otherwise than meant.
void remarkOnRefusal(const ViewRequest& request, Remarks& remarks) {
  // No library is ever given hwloc's XML.
  if (request.source != nullptr && request.source->guessesLinks()) return;
  const auto& original = request.document.source();
  const auto input = Input::fromBytes(
      original.name(), request.isAsRead ? std::string(original.text()) : writeXml(request.document));
  const auto report =
      validateInput(input, {.releases = {request.release}, .against = request.against}).front();
  for (const auto& finding : report.diagnostics) {
    if (finding.rule == Rule::SettingIgnored) remarks.push_back("warning: " + finding.message());
    if (finding.rule == Rule::NewerHardware)
      remarks.push_back(fmt::format("{}; {}", finding.message(), finding.fix));
  }
  const auto* cause = report.cause();
  if (cause == nullptr) return;
  remarks.push_back(fmt::format(
      "{}{}; {} would {}; see `topo validate`",
      request.isAsRead ? input.source->place(cause->span.offset) + ": " : "", cause->message(),
      request.release.title,
      isFatal(report.verdict) ? "not load this, so it is shown as far as it can be" : "misread this"));
}

Inventory inventoryToShow(const ViewRequest& request, OpenedNode::Facts facts) {
  auto node = inventoryOf(request.document);
  if (request.source != nullptr) request.source->addFacts(node, facts);
  return node;
}

std::string viewInventory(const ViewRequest& request, Remarks& remarks) {
  auto node = inventoryToShow(request, OpenedNode::Facts::All);
  if (request.source != nullptr && request.source->machine() != nullptr)
    addNameplates(node, *request.source->machine());

  for (const auto& file : node.unreadFiles) {
    if (const auto remark = "could not read " + file.str(); std::ranges::count(remarks, remark) == 0)
      remarks.push_back(remark);
  }
  addModelNames(node, PciNames::installed());
  if (request.anonymizes) anonymize(node);
  const auto& own = releaseOf(node);
  const PathMatrix matrix(node, own.gpuVendor == request.release.gpuVendor ? request.release : own);
  NearestNics nearest(node.devices.size());
  for (const auto& accelerator : matrix.accelerators()) {
    for (const auto* net : matrix.nearestNets(accelerator))
      nearest[accelerator.device->index].push_back(net->label);
  }
  return jsonText(jsonOf(node, nearest), request.style.isForTerminal ? 2 : -1) + '\n';
}

Inventory namedInventoryToShow(const ViewRequest& request, Remarks& remarks) {
  remarkOnRefusal(request, remarks);
  auto node = inventoryToShow(request, OpenedNode::Facts::ForViews);
  addModelNames(node, PciNames::installed());
  if (!node.name && request.source != nullptr) node.name = request.source->nameByFile();
  return node;
}

std::string viewTree(const ViewRequest& request, Remarks& remarks) {
  return renderTree(namedInventoryToShow(request, remarks), request.style);
}

constexpr const char* kNoPeerMemory =
    "the library sees no peer-memory module on the machine, so a net without gdr is taken to lack GPUDirect; "
    "DMA-BUF may "
    "still give it";

bool lacksPeerMemory(const Inventory& node, const Release& release) {
  return node.peerMemory && !release.sees(*node.peerMemory);
}

PathStage stageOf(const ViewRequest& request) {
  return request.policy ? PathStage::AfterPolicy : PathStage::Hardware;
}

template <class Render>
std::string viewOfMergedPaths(const ViewRequest& request, Remarks& remarks, Render render) {
  const Outline outline(request.document, Outline::Reading::ByLibrary);
  if (outline.elements().size() > request.release.mostElements)
    throw Error("{} does not read a file of this size, so there is no merge to show", request.release.title);
  Findings saidAlready;
  const auto merged = mergeWithMachine(outline, *request.against, request.release, saidAlready);
  if (request.policy && lacksPeerMemory(*request.against, request.release))
    remarks.emplace_back(kNoPeerMemory);
  const auto node = inventoryOf(merged.outline);
  return render(PathMatrix(node, fabricOf(merged, request.release), request.release, stageOf(request)));
}

template <class Render>
std::string viewOfPaths(const ViewRequest& request, Remarks& remarks, Render render) {
  remarkOnRefusal(request, remarks);
  if (request.against != nullptr) return viewOfMergedPaths(request, remarks, render);
  const Outline outline(request.document);
  auto node = inventoryOf(outline);
  if (request.source != nullptr)
    request.source->addFacts(node, request.policy ? OpenedNode::Facts::All : OpenedNode::Facts::ForViews);
  auto fabric = fabricOf(outline, request.release);
  const auto statesGpuDirect = [](const Port& port) { return port.gpuDirect.has_value(); };
  if (request.policy && lacksPeerMemory(node, request.release) &&
      std::ranges::none_of(node.ports, statesGpuDirect)) {
    remarks.emplace_back(kNoPeerMemory);
    for (const auto net : fabric.all(NodeKind::Net))
      std::get<NetTraits>(fabric.nodes[net].traits).gpuDirect = false;
  }
  if (request.release.settings.rdmaPorts || request.release.settings.disablesRdma)
    remarks.emplace_back(
        "NCCL_IB_HCA and NCCL_IB_DISABLE choose among a machine's ports, so they count only with --against");
  const auto unclassed = std::ranges::count_if(node.devices, [](const Device& device) {
    return device.kind == DeviceKind::Other && !device.ids.classCode;
  });
  if (unclassed > 0) {
    remarks.push_back(
        fmt::format("left out {} with no class: the file does not say which are GPUs and which NICs",
                    counted(unclassed, "<pci> element")));
  }

  return render(PathMatrix(node, std::move(fabric), request.release, stageOf(request)));
}

std::string viewPaths(const ViewRequest& request, Remarks& remarks) {
  return viewOfPaths(request, remarks, renderPaths);
}

std::string viewMatrix(const ViewRequest& request, Remarks& remarks) {
  return viewOfPaths(request, remarks,
                     [&](const PathMatrix& matrix) { return renderMatrix(matrix, request.style); });
}

std::string viewSvg(const ViewRequest& request, Remarks& remarks) {
  return renderSvg(sceneOf(namedInventoryToShow(request, remarks)));
}

std::string viewDot(const ViewRequest& request, Remarks& remarks) {
  return renderDot(sceneOf(namedInventoryToShow(request, remarks)));
}

constexpr auto kViews = std::to_array<View>({
    {.name = "xml", .render = viewXml, .isTopologyFile = true},
    {"json", viewJson},
    {"inventory", viewInventory, false, true},
    {"tree", viewTree},
    {"paths", viewPaths, true},
    {"matrix", viewMatrix, true},
    {"svg", viewSvg},
    {"dot", viewDot},
});

}  // namespace

std::span<const View> allViews() {
  return kViews;
}

}  // namespace topo
