#include "topo/plan/bottlenecks.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

namespace topo {
namespace {

double fullnessOf(const Bottleneck& each) {
  return each.link.load / each.link.bandwidth;
}

bool isNarrowerThanMost(const Bottleneck& own, const std::vector<Bottleneck>& all, const Fabric& fabric) {
  int balance = 0;
  for (const auto& each : all) {
    if (each.link.hop.kind == own.link.hop.kind &&
        fabric.nodes[each.device].kind == fabric.nodes[own.device].kind)
      balance += each.link.bandwidth > own.link.bandwidth ? 1 : -1;
  }
  return balance > 0;
}

}  // namespace

Bottleneck withEnds(const LinkLoad& link, const Fabric& fabric) {
  const auto [low, high] = std::minmax(link.hop.from, link.hop.to);
  // The nodes of the PCI tree are numbered from the CPU outward.
  const bool isOfTree = link.hop.kind == LinkKind::Pci || link.hop.kind == LinkKind::Net;
  const bool startsHigh =
      isOfTree || (fabric.nodes[high].kind == NodeKind::Gpu && fabric.nodes[low].kind != NodeKind::Gpu);
  return {link, startsHigh ? high : low, startsHigh ? low : high};
}

std::vector<Bottleneck> bottlenecksOf(const Plan& plan) {
  // With few channels, a half-empty link has no room for another one either.
  constexpr double kShareOfFullest = 0.8;
  std::vector<Bottleneck> all;
  double fullest = 0;
  for (const auto& link : plan.loads) {
    all.push_back(withEnds(link, plan.fabric));
    fullest = std::max(fullest, fullnessOf(all.back()));
  }
  const bool isOverloaded = std::ranges::any_of(plan.loads, &LinkLoad::isOverloaded);
  std::vector<Bottleneck> full;
  for (auto each : all) {
    each.isPrimary = isOverloaded ? each.link.isOverloaded() : isNarrowerThanMost(each, all, plan.fabric);
    if (each.link.isFull() && (each.isPrimary || fullnessOf(each) >= kShareOfFullest * fullest))
      full.push_back(each);
  }
  if (std::ranges::none_of(full, &Bottleneck::isPrimary)) {
    for (auto& each : full) each.isPrimary = true;
  }
  constexpr double kPercent = 100;
  std::ranges::stable_sort(full, {}, [](const Bottleneck& each) {
    return std::pair(!each.isPrimary, -std::round(kPercent * fullnessOf(each)));
  });
  return full;
}

std::string_view nameOf(LinkKind kind, const Release& release) {
  switch (kind) {
    case LinkKind::GpuLink: return release.gpuLink == Tag::Xgmi ? "XGMI" : "NVLink";
    case LinkKind::C2c: return "C2C";
    case LinkKind::Pci: return "PCIe";
    case LinkKind::Sys: return "CPU";
    case LinkKind::Net: break;
  }
  return "port";
}

std::string endLabelOf(const Fabric& fabric, NodeId id) {
  const auto& node = fabric.nodes[id];
  std::string ports;
  for (const auto net : node.kind == NodeKind::Nic ? fabric.all(NodeKind::Net) : std::vector<NodeId>()) {
    if (fabric.nodes[net].adapter() == id) ports += (ports.empty() ? "" : "+") + fabric.labelOf(net);
  }
  return ports.empty() ? fabric.labelOf(id) : ports;
}

std::string describe(const Bottleneck& bottleneck, const Plan& plan, const Release& release) {
  const auto kind = bottleneck.link.hop.kind;
  const auto device = endLabelOf(plan.fabric, bottleneck.device);
  if (kind == LinkKind::Net) return "port " + device;
  if (kind == LinkKind::Pci) return "the PCIe link of " + device;
  return fmt::format("the {} connection of {} and {}", nameOf(kind, release), device,
                     plan.fabric.labelOf(bottleneck.other));
}

}  // namespace topo
