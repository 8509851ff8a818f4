#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/machine_facts.hpp"
#include "topo/machine/pci_names.hpp"
#include "topo/render/plan_views.hpp"
#include "topo/render/plan_wording.hpp"
#include "topo/render/scene.hpp"
#include "topo/render/svg.hpp"

namespace topo {
namespace {

/// Writes a plan's loads into the picture of its node.
class LoadPainter {
 public:
  LoadPainter(const PlanReport& report, const Inventory& node, Scene& scene)
      : report_(report), fabric_(report.plans.main.fabric), node_(node), scene_(scene) {}

  void paint() {
    markWhatIsLeftOut();
    markIdleNets();
    for (const auto& link : report_.plans.main.loads) paintLink(withEnds(link, fabric_));
  }

 private:
  std::optional<std::size_t> boxOf(NodeId id) const {
    const auto& own = fabric_.nodes[id];
    if (own.kind == NodeKind::Cpu) {
      const auto numaNode = std::ranges::find_if(node_.numaNodes, [&](const NumaNode& each) {
        return each.number == parseInteger<std::int64_t>(own.name);
      });
      return numaNode != node_.numaNodes.end()
                 ? std::optional<std::size_t>(numaNode - node_.numaNodes.begin())
                 : std::nullopt;
    }
    if (own.kind == NodeKind::GpuSwitch) return std::nullopt;
    const auto* device = own.kind == NodeKind::Net ? report_.subject.deviceOf(id) : nullptr;
    const auto* shown = node_.deviceAt(device != nullptr ? device->id : BusId::parseTyped(own.name));
    if (shown == nullptr) return own.kind == NodeKind::Net ? boxOfLoosePorts(own.name) : std::nullopt;
    if (shown->isPartition()) shown = &node_.devices[shown->physical];
    const auto box = std::ranges::find(scene_.boxes, shown, &Scene::Box::device);
    return box != scene_.boxes.end() ? std::optional<std::size_t>(box - scene_.boxes.begin()) : std::nullopt;
  }

  std::optional<std::size_t> boxOfLoosePorts(const std::string& name) const {
    const auto port = std::ranges::find(node_.ports, name, &Port::name);
    const auto box = std::ranges::find_if(scene_.boxes, [&](const Scene::Box& each) {
      return each.shape == Scene::Shape::Nic && each.device == nullptr && port != node_.ports.end() &&
             each.parent == port->numaNode;
    });
    return box != scene_.boxes.end() ? std::optional<std::size_t>(box - scene_.boxes.begin()) : std::nullopt;
  }

  void markIdleNets() {
    const auto& uses = report_.plans.main.netUses;
    for (const auto net : fabric_.all(NodeKind::Net)) {
      const auto box = std::ranges::count(uses, net, &NetUse::net) == 0 ? boxOf(net) : std::nullopt;
      if (box) scene_.boxes[*box].lines.emplace_back(printable(fabric_.labelOf(net)) + ": idle");
    }
  }

  void markWhatIsLeftOut() {
    const auto& given = report_.subject.fabric;
    for (NodeId id = 0; id < given.nodes.size(); ++id) {
      const auto& node = given.nodes[id];
      const auto box = node.isRemoved && (node.kind == NodeKind::Gpu || node.kind == NodeKind::Net)
                           ? boxOf(id)
                           : std::nullopt;
      if (box) scene_.boxes[*box].lines.emplace_back(printable(given.labelOf(id)) + " is left out");
    }
  }

  void paintLink(const Bottleneck& ends) {
    const auto& link = ends.link;
    const bool isBottleneck = std::ranges::any_of(report_.bottlenecks, [&](const Bottleneck& each) {
      return each.isPrimary && each.link.hop == link.hop;
    });
    const auto load = fmt::format("{} of {} GB/s", formatNumber(link.load), formatNumber(link.bandwidth));
    const auto place = boxOf(ends.device);
    if (!place) return;
    auto& box = scene_.boxes[*place];
    if (link.hop.kind == LinkKind::Pci) {
      box.link = load;
      box.isLinkBottleneck = isBottleneck;
    } else if (link.hop.kind != LinkKind::GpuLink || fabric_.nodes[ends.other].kind == NodeKind::Cpu) {
      const auto subject =
          link.hop.kind == LinkKind::Net ? fabric_.labelOf(ends.device) : "to " + fabric_.labelOf(ends.other);
      box.lines.emplace_back(
          fmt::format("{}: {}{}", printable(subject), load, isBottleneck ? Scene::kBottleneckMark : ""),
          isBottleneck ? Scene::Line::Mark::Bottleneck : Scene::Line::Mark::None);
    } else {
      paintTie(*place, boxOf(ends.other), load, isBottleneck);
    }
  }

  void paintTie(std::size_t one, std::optional<std::size_t> other, const std::string& load,
                bool isBottleneck) {
    for (auto& tie : scene_.ties) {
      const bool joinsThem = (tie.from == one && tie.to == other) || (tie.from == other && tie.to == one);
      if (!joinsThem || tie.isBottleneck) continue;
      tie.load = load;
      tie.isBottleneck = isBottleneck;
    }
  }

  const PlanReport& report_;
  const Fabric& fabric_;
  const Inventory& node_;
  Scene& scene_;
};

}  // namespace

std::string renderPlanSvg(const PlanReport& report, const Style& /*style*/, Remarks& remarks) {
  const auto& plan = report.plans.main;
  auto node = report.subject.mergedLayout.value_or(report.subject.node);
  addModelNames(node, PciNames::installed());
  auto scene = sceneOf(node);
  scene.showsLoads = true;
  scene.title = printable(fmt::format(
      "{}{}{}: {} at {} GB/s, as {} estimates it{}", report.name, report.changes.empty() ? "" : " ",
      fmt::join(report.changes, ", "), jobTitleOf(plan), formatNumber(plan.allReduce),
      report.subject.release.title, plan.isCertain() ? "" : " (not certain)"));
  LoadPainter(report, node, scene).paint();
  for (const auto& doubt : plan.doubts) remarks.push_back("not certain: " + doubt);
  return renderSvg(scene);
}

}  // namespace topo
