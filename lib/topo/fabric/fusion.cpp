#include "topo/fabric/fusion.hpp"

#include <algorithm>
#include <map>

#include "topo/base/bus_id.hpp"
#include "topo/base/text.hpp"
#include "topo/fabric/edits.hpp"

namespace topo {
namespace {

using Nets = std::vector<NodeId>;

/// The RDMA nets of each adapter on the bus, by their `dev`. The functions of one device are one adapter.
std::vector<Nets> portsByAdapter(const Fabric& fabric) {
  auto nets = fabric.all(NodeKind::Net);
  std::ranges::stable_sort(nets, {}, [&](NodeId id) { return fabric.nodes[id].asNet().dev; });
  std::vector<Nets> adapters;
  std::map<std::pair<std::uint32_t, BusId>, std::size_t> places;
  for (const auto id : nets) {
    const auto& net = fabric.nodes[id];
    const auto& nic = fabric.nodes[net.adapter()];
    if (nic.address == kCpuNicAddress || net.shadowed || net.asNet().port == 0 || net.asNet().isDropped ||
        contains(net.name, "+"))
      continue;
    const auto [entry, isNew] =
        places.try_emplace({nic.host, BusId::fromNumber(nic.address).firstFunction()}, adapters.size());
    if (isNew) adapters.emplace_back();
    adapters[entry->second].push_back(id);
  }
  return adapters;
}

/// Makes one net of the ports, in the place of `kept` and with the traits of the first.
void fuse(Fabric& fabric, const Nets& ports, NodeId kept, std::optional<int> dev) {
  auto& nodes = fabric.nodes;
  auto traits = nodes[ports.front()].asNet();
  traits.dev = dev;
  double bandwidth = 0;
  for (const auto port : ports) {
    bandwidth += nodes[port].links.front().bandwidth;
    traits.isSpeedKnown = traits.isSpeedKnown && nodes[port].asNet().isSpeedKnown;
    if (const auto plane = nodes[port].asNet().plane; plane && traits.plane) *traits.plane |= *plane;
    if (port == kept) continue;
    removeNode(fabric, port);
    traits.absorbed.push_back(port);
  }
  nodes[kept].traits = traits;
  setBandwidth(fabric, kept, nodes[kept].adapter(), LinkKind::Net, bandwidth);
}

void fusePairs(Fabric& fabric, bool needsUniformity) {
  std::vector<Nets> groups;
  for (const auto& ports : portsByAdapter(fabric)) {
    const auto first = groups.size();
    for (const auto port : ports) {
      const auto partner = std::find_if(
          groups.begin() + static_cast<std::ptrdiff_t>(first), groups.end(), [&](const Nets& group) {
            return group.size() == 1 &&
                   fabric.nodes[group.front()].asNet().guid == fabric.nodes[port].asNet().guid;
          });
      (partner != groups.end() ? *partner : groups.emplace_back()).push_back(port);
    }
  }
  if (needsUniformity && std::ranges::any_of(groups, [](const Nets& group) { return group.size() == 1; }))
    return;
  for (const auto& group : groups) {
    if (group.size() > 1) fuse(fabric, group, group.front(), fabric.nodes[group.front()].asNet().dev);
  }
}

/// The parent of a net's NIC, which was built before it.
NodeId holderOf(const Fabric& fabric, NodeId net) {
  const auto* uplink = fabric.uplinkOf(fabric.nodes[net].adapter());
  return uplink != nullptr ? uplink->to : fabric.nodes[net].cpu;
}

/// The last net that lies behind a switch or a CPU.
NodeId lastNetBehind(const Fabric& fabric, NodeId holder) {
  NodeId last = holder;
  for (const auto net : fabric.all(NodeKind::Net)) {
    auto above = holderOf(fabric, net);
    while (above > holder && fabric.uplinkOf(above) != nullptr) above = fabric.uplinkOf(above)->to;
    if (above == holder) last = std::max(last, net);
  }
  return last;
}

/// The NICs that hang directly off a host's CPUs are all one, which is on the first CPU that has any.
void moveOntoCpu(Fabric& fabric, const Nets& moved) {
  auto& nodes = fabric.nodes;
  if (moved.empty()) return;
  auto cpu = nodes[std::ranges::min(moved)].cpu;
  std::optional<NodeId> shared;
  for (const auto nic : fabric.all(NodeKind::Nic)) {
    if (nodes[nic].address == kCpuNicAddress && nodes[nic].host == nodes[cpu].host) shared = nic;
  }
  if (shared) cpu = std::min(cpu, nodes[*shared].cpu);
  auto nics = shared ? Nets{*shared} : Nets();
  for (const auto net : moved) nics.push_back(nodes[net].adapter());
  for (const auto nic : nics) {
    setBandwidth(fabric, nic, nodes[nic].cpu, LinkKind::Pci, 0);
    for (const auto& [from, to] : {std::pair(nic, cpu), std::pair(cpu, nic)})
      nodes[from].links.insert(nodes[from].links.begin(), {to, LinkKind::Pci, kLocalBandwidth});
  }
}

void fuseAdapters(Fabric& fabric, const PortFusion& rules) {
  std::int64_t freeDev = 0;
  for (const auto& node : fabric.nodes) {
    if (node.kind == NodeKind::Net)
      freeDev = std::max(freeDev, std::int64_t{node.asNet().dev.value_or(-1)} + 1);
  }
  std::map<NodeId, NodeId> lastOfHolder;
  Nets onCpus;
  for (auto& ports : portsByAdapter(fabric)) {
    ports.resize(std::min(ports.size(), rules.mostPorts));
    const auto isOfOtherFunction = [&](NodeId port) {
      return fabric.nodes[port].adapter() != fabric.nodes[ports.front()].adapter();
    };
    const bool hasSeveralFunctions = std::ranges::any_of(ports, isOfOtherFunction);
    if (ports.size() < 2 || !(hasSeveralFunctions || rules.fusesWithinFunction)) continue;
    const bool moves = hasSeveralFunctions && rules.kind == PortFusion::Kind::MovingFunctions;
    const auto kept = moves ? ports.front() : std::ranges::min(ports);
    const auto holder = holderOf(fabric, kept);
    if (moves && !lastOfHolder.contains(holder)) lastOfHolder[holder] = lastNetBehind(fabric, holder);
    fuse(fabric, ports, kept, static_cast<int>(freeDev++));
    std::get<NetTraits>(fabric.nodes[kept].traits).isNetZero = false;
    if (!moves) continue;
    std::get<NetTraits>(fabric.nodes[kept].traits).follows = lastOfHolder[holder];
    if (rules.movesOntoCpu && fabric.nodes[holder].kind == NodeKind::Cpu) onCpus.push_back(kept);
  }
  moveOntoCpu(fabric, onCpus);
}

/// The plugin numbers its ports from 0, whatever a file calls them.
std::optional<NodeId> firstPortOf(const Fabric& fabric) {
  const auto nets = fabric.all(NodeKind::Net);
  const auto first =
      std::ranges::min_element(nets, {}, [&](NodeId id) { return fabric.nodes[id].asNet().dev; });
  return first != nets.end() ? std::optional(*first) : std::nullopt;
}

/// Each plane is a bit, so that a fused net is in those of all its ports. The plugin marks its own with a
/// high one.
void assignPlanes(Fabric& fabric) {
  constexpr int kMostPlanes = 16;
  for (const auto id : fabric.all(NodeKind::Net)) {
    auto& net = std::get<NetTraits>(fabric.nodes[id].traits);
    if (!net.plane && net.port > 0 && net.port <= kMostPlanes)
      net.plane = 1 << kMostPlanes | 1 << (net.port - 1);
  }
}

bool sharesFunction(const Fabric& fabric, NodeId net) {
  return std::ranges::count(fabric.nodes[fabric.nodes[net].adapter()].links, LinkKind::Net, &Link::kind) > 1;
}

void dropIfOfSeveralFunctions(Fabric& fabric, NodeId net) {
  const auto isOfOtherFunction = [&](NodeId port) {
    return fabric.nodes[port].adapter() != fabric.nodes[net].adapter();
  };
  for (const auto& ports : portsByAdapter(fabric)) {
    if (ports.front() == net && std::ranges::any_of(ports, isOfOtherFunction)) removeNode(fabric, net);
  }
}

}  // namespace

bool hasAdapterWithSeveralPorts(const Fabric& fabric) {
  return std::ranges::any_of(portsByAdapter(fabric), [](const Nets& ports) { return ports.size() > 1; });
}

void fusePorts(Fabric& fabric, const Release& release) {
  using enum PortFusion::Kind;
  const auto& settings = release.settings;
  const auto& rules = release.search.fusion;
  const auto first = firstPortOf(fabric);
  if (!first) return;
  if (release.search.takesPortsForPlanes) assignPlanes(fabric);
  std::get<NetTraits>(fabric.nodes[*first].traits).isNetZero =
      !rules.renumbersAllNets || sharesFunction(fabric, *first);
  if (!settings.mergesPorts && rules.whenOff == PortFusion::WhenOff::LosesFirstNet)
    dropIfOfSeveralFunctions(fabric, *first);
  if (rules.kind == None || !settings.mergesPorts) return;
  if (rules.kind == Pairs || rules.kind == PairsIfUniform)
    return fusePairs(fabric, rules.kind == PairsIfUniform);
  if (settings.mergeLevel != Settings::MergeLevel::None) fuseAdapters(fabric, rules);
}

}  // namespace topo
