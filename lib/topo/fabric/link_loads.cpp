#include "topo/fabric/link_loads.hpp"

#include <algorithm>
#include <tuple>

namespace topo {

std::vector<Transfer> transfersOf(const ChannelShape& shape, const std::vector<NodeId>& stops,
                                  const Fabric& fabric) {
  std::vector<NodeId> gpus;
  std::vector<NodeId> nets;
  for (const auto id : stops) (fabric.nodes[id].kind == NodeKind::Net ? nets : gpus).push_back(id);
  std::vector<Transfer> transfers;
  if (gpus.empty()) return transfers;
  const bool isRing = shape.pattern == GraphPattern::Ring;
  if (shape.pattern <= GraphPattern::Ring) {
    for (std::size_t i = 1; i < gpus.size(); ++i)
      transfers.push_back({gpus[i - 1], gpus[i], shape.speedIntra});
    if (isRing && nets.empty() && gpus.size() > 1)
      transfers.push_back({gpus.back(), gpus.front(), shape.speedIntra});
  }
  if (nets.size() != 2) return transfers;

  transfers.push_back({nets[0], gpus.front(), shape.speedInter});
  const auto second = gpus[std::min<std::size_t>(1, gpus.size() - 1)];
  if (shape.pattern == GraphPattern::BalancedTree) {
    for (const auto gpu : {gpus.front(), second}) transfers.push_back({gpu, nets[1], shape.speedInter / 2});
  } else {
    const auto last = isRing ? gpus.back() : shape.pattern == GraphPattern::SplitTree ? second : gpus.front();
    transfers.push_back({last, nets[1], shape.speedInter});
  }
  return transfers;
}

double factorOf(Charge::Share share, const Release& release) {
  constexpr double kRequestShare = 1.0 / 8;
  if (share == Charge::Share::Whole) return 1;
  return share == Charge::Share::Surcharged ? release.intelSurcharge : kRequestShare;
}

std::optional<int> smOf(const Node& gpu, const Release& release) {
  return release.search.fixedSm ? release.search.fixedSm : gpu.asGpu().sm;
}

std::vector<Charge> chargesOf(const Policy& policy, NodeId from, NodeId to) {
  constexpr int kLeastSmWithoutRequests = 80;
  const auto& paths = policy.paths();
  const auto& nodes = paths.fabric().nodes;
  const auto& path = policy.path(from, to);
  const auto route = paths.route(from, to, path);
  const auto reaches = [&](const Hop& hop, CpuMake make) {
    return nodes[hop.to].kind == NodeKind::Cpu && nodes[hop.to].asCpu().make == make;
  };
  const bool isSurcharged =
      path.type == PathType::Phb && nodes[from].kind == NodeKind::Gpu &&
      std::ranges::any_of(route, [&](const Hop& hop) { return reaches(hop, CpuMake::Intel); });
  std::vector<Charge> charges;
  charges.reserve(route.size() + 1);
  for (const auto& hop : route) {
    const Hop reverse{hop.to, hop.from, hop.kind};
    charges.push_back(
        {hop, isSurcharged && hop.kind == LinkKind::Pci ? Charge::Share::Surcharged : Charge::Share::Whole});
    if (nodes[from].kind == NodeKind::Net && nodes[hop.to].kind == NodeKind::Gpu &&
        smOf(nodes[hop.to], paths.release()).value_or(kLeastSmWithoutRequests) < kLeastSmWithoutRequests)
      charges.push_back({reverse, Charge::Share::Requests});
    if (hop.kind == LinkKind::GpuLink && reaches(hop, CpuMake::Power))
      charges.push_back({reverse, Charge::Share::Whole});
  }
  return charges;
}

void LinkLoads::charge(const Transfer& transfer) {
  const auto& paths = policy_.paths();
  for (const auto& [hop, share] : chargesOf(policy_, transfer.from, transfer.to)) {
    const auto* link = paths.fabric().nodes[hop.from].linkTo(hop.to, hop.kind);
    if (link == nullptr) continue;
    auto& load = loads_.try_emplace(hop, LinkLoad{.hop = hop, .bandwidth = link->bandwidth}).first->second;
    const double amount = transfer.speed * factorOf(share, paths.release());
    load.load += amount;
    load.largest = std::max(load.largest, amount);
  }
}

std::vector<LinkLoad> LinkLoads::all() const {
  std::vector<LinkLoad> loads;
  loads.reserve(loads_.size());
  for (const auto& [hop, load] : loads_) loads.push_back(load);
  return busiestOfEachLink(loads);
}

std::vector<LinkLoad> busiestOfEachLink(const std::vector<LinkLoad>& loads) {
  std::map<std::tuple<NodeId, NodeId, LinkKind>, std::size_t> places;
  std::vector<LinkLoad> busiest;
  for (const auto& each : loads) {
    const auto [low, high] = std::minmax(each.hop.from, each.hop.to);
    const auto [entry, isNew] = places.try_emplace({low, high, each.hop.kind}, busiest.size());
    auto& known = isNew ? busiest.emplace_back(each) : busiest[entry->second];
    if (each.load * known.bandwidth > known.load * each.bandwidth) known = each;
  }
  return busiest;
}

}  // namespace topo
