#include "topo/plan/subject.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <utility>

#include "topo/base/text.hpp"
#include "topo/fabric/edits.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/loader/merge_steps.hpp"

namespace topo {
namespace {

/// The library plans the hosts of a dump together if an NVSwitch joins them, and otherwise each for itself.
void findHosts(PlanSubject& subject) {
  auto& fabric = subject.fabric;
  const auto gpus = fabric.all(NodeKind::Gpu);
  std::set<std::uint32_t> hosts;
  for (const auto gpu : gpus) hosts.insert(fabric.nodes[gpu].host);
  if (hosts.size() > 1 && *hosts.rbegin() + 1 == hosts.size() && !fabric.all(NodeKind::GpuSwitch).empty()) {
    subject.domainSize = subject.hostsInFabric = static_cast<int>(hosts.size());
    return;
  }
  const auto first = gpus.empty() ? 0 : fabric.nodes[gpus.front()].host;
  for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
    auto& node = fabric.nodes[id];
    if (std::exchange(node.host, 0) != first && node.kind != NodeKind::GpuSwitch) removeNode(fabric, id);
  }
  if (hosts.size() > 1) subject.doubts.emplace_back("only the first host of this dump is planned");
}

/// A GPU's clique says that NVLink leads to other hosts, but not to how many. Racks have 72 GPUs.
void assumeDomainSize(PlanSubject& subject) {
  constexpr int kGpusOfRack = 72;
  const auto gpus = subject.node.inOrder(DeviceKind::Gpu);
  const auto isJoined = [](const Device* gpu) {
    return gpu->accelerator && gpu->accelerator->clique &&
           gpu->accelerator->fabric.stage == FabricState::Stage::Complete;
  };
  if (subject.domainSize || gpus.empty() || !std::ranges::all_of(gpus, isJoined)) return;
  subject.domainSize = std::max(1, kGpusOfRack / static_cast<int>(gpus.size()));
  subject.isDomainSizeAssumed = true;
}

void numberGpus(PlanSubject& subject) {
  for (const auto gpu : subject.fabric.all(NodeKind::Gpu)) {
    auto& dev = std::get<GpuTraits>(subject.fabric.nodes[gpu].traits).dev;
    const auto* device = subject.deviceOf(gpu);
    if (!dev && device != nullptr && device->number) dev = static_cast<int>(*device->number);
  }
}

void findTrainedLinks(PlanSubject& subject) {
  for (const auto& slow : findSlowLinks(subject.node)) {
    const auto id = subject.nodeOf(*slow.device);
    if (slow.reason != SlowLink::Reason::BelowMaximum || slow.mayBeIdle || !id) continue;
    // An idle GPU's link regains its speed under load, but not its lanes.
    auto link = slow.actual;
    if (mayBeIdle(subject.node, *slow.device)) link.generation = slow.expected.generation;
    if (const auto bandwidth = link.bandwidth()) subject.trainedUplinks[*id] = *bandwidth;
  }
}

void heedMachineFacts(PlanSubject& subject) {
  const auto& devices = subject.node.devices;
  const auto count = [&](const auto& fits) {
    return static_cast<std::size_t>(std::ranges::count_if(devices, fits));
  };
  if (count([](const Device& each) { return each.isPartition(); }) > 0)
    subject.doubts.emplace_back(
        "the search is known for whole GPUs; partitions share their GPU's links, which this plan counts once "
        "for each");
  const auto unseen = count([&](const Device& each) {
    return each.kind == DeviceKind::Gpu && !each.isOnRequestOnly && each.host == 0 && !subject.nodeOf(each);
  });
  if (unseen > 0)
    subject.doubts.push_back(
        fmt::format("the plan lacks {} that no driver has described", counted(unseen, "GPU")));
  if (count([](const Device& each) { return each.hasLinksDown(); }) > 0)
    subject.doubts.emplace_back("some GPU links are down; see `topo check`");
  if (lacksP2p(subject.node)) {
    subject.release.settings.disablesP2p = true;
    subject.doubts.emplace_back("these GPUs have no P2P, which is planned as NCCL_P2P_DISABLE=1");
  }
}

PlanSubject finished(PlanSubject subject) {
  subject.matchPorts();
  findHosts(subject);
  assumeDomainSize(subject);
  numberGpus(subject);
  findTrainedLinks(subject);
  heedMachineFacts(subject);
  return subject;
}

/// On a machine it is the library's plugin that chooses among the ports.
PlanSubject withChosenPorts(PlanSubject subject) {
  const auto& settings = subject.release.settings;
  for (const auto id : subject.fabric.all(NodeKind::Net)) {
    const auto& net = subject.fabric.nodes[id];
    if (net.asNet().port != 0 && !settings.allowsRdmaPort(net.name, net.asNet().port))
      removeNode(subject.fabric, id);
  }
  // A job uses sockets only if it has no RDMA port. A library's dump lists just what the job had.
  const auto nets = subject.fabric.all(NodeKind::Net);
  const auto isSocket = [&](NodeId net) { return subject.fabric.nodes[net].asNet().port == 0; };
  if (subject.node.isLibrarysDump() || std::ranges::all_of(nets, isSocket)) return subject;
  for (const auto& port : subject.node.ports) {
    if (const auto net = port.isRdma() ? std::nullopt : subject.netOf(port)) removeNode(subject.fabric, *net);
  }
  return subject;
}

}  // namespace

const Device* PlanSubject::deviceOf(NodeId id) const {
  id = originalOf(id);
  const auto& own = fabric.nodes[id];
  if (own.kind == NodeKind::Cpu || own.kind == NodeKind::GpuSwitch) return nullptr;
  if (own.kind != NodeKind::Net) return node.deviceAt(BusId::parseTyped(own.name));
  if (const auto port = portOfNet.find(id); port != portOfNet.end())
    return node.deviceOf(node.ports[port->second]);
  return own.links.empty() ? nullptr : deviceOf(own.adapter());
}

std::optional<NodeId> PlanSubject::nodeOf(const Device& device) const {
  for (const auto* port : node.portsOf(device)) {
    const auto net = netOf(*port);
    if (net && !fabric.nodes[*net].isRemoved) return fabric.nodes[*net].adapter();
  }
  for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
    const auto& each = fabric.nodes[id];
    if (each.kind != NodeKind::Cpu && each.kind != NodeKind::Net && each.name == device.address) return id;
  }
  return std::nullopt;
}

void PlanSubject::matchPorts() {
  std::map<std::string_view, std::vector<NodeId>> netsByPortName;
  for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
    const auto& net = fabric.nodes[id];
    if (net.kind != NodeKind::Net) continue;
    netsByPortName[net.name].push_back(id);
    if (!contains(net.name, "+")) continue;
    for (const auto name : split(net.name, "+")) netsByPortName[name].push_back(id);
  }
  netOfPort.assign(node.ports.size(), std::nullopt);
  portOfNet.clear();
  for (const auto& port : node.ports) {
    const auto namesakes = port.name ? netsByPortName.find(*port.name) : netsByPortName.end();
    if (namesakes == netsByPortName.end()) continue;
    // An adapter's ports may share their name.
    const auto& nets = namesakes->second;
    const auto same =
        std::ranges::find(nets, port.number, [&](NodeId id) { return fabric.nodes[id].asNet().port; });
    const auto net = same != nets.end() ? *same : nets.front();
    netOfPort[port.index] = net;
    portOfNet.try_emplace(net, port.index);
  }
}

PlanSubject subjectOfFile(const Outline& file, Inventory node, Release release) {
  auto fabric = fabricOf(file, release);
  return withChosenPorts(finished({std::move(node), std::move(fabric), std::move(release)}));
}

PlanSubject subjectOnMachine(const Outline& file, Inventory machine, Release release) {
  Findings saidByValidation;
  const auto merged = mergeWithMachine(file, machine, release, saidByValidation);
  auto fabric = fabricOf(merged, release);
  auto layout = file.root() != nullptr ? std::optional(inventoryOf(merged.outline)) : std::nullopt;
  return finished({std::move(machine), std::move(fabric), std::move(release), std::move(layout)});
}

PlanSubject subjectOf(Inventory node, Release release) {
  if (node.source == Inventory::Source::Machine)
    return subjectOnMachine(Outline(), std::move(node), std::move(release));
  auto fabric = fabricOf(node, release);
  return withChosenPorts(finished({std::move(node), std::move(fabric), std::move(release)}));
}

void doubtClaims(PlanSubject& withFile, const PlanSubject& withoutFile) {
  const auto linksOf = [](const Node& node) {
    double total = 0;
    for (const auto& link : node.links)
      total += link.kind == LinkKind::GpuLink || link.kind == LinkKind::Net ? link.bandwidth : 0;
    return total;
  };
  std::map<std::pair<NodeKind, std::string_view>, const Node*> real;
  for (const auto& node : withoutFile.fabric.nodes) real.try_emplace({node.kind, node.name}, &node);
  std::vector<std::string> claims;
  for (const auto kind : {NodeKind::Gpu, NodeKind::Net}) {
    for (const auto id : withFile.fabric.all(kind)) {
      const auto& claimed = withFile.fabric.nodes[id];
      const auto same = real.find({kind, claimed.name});
      if (same != real.end() && linksOf(claimed) > linksOf(*same->second))
        claims.push_back(fmt::format("{} {} GB/s for {}", withFile.fabric.labelOf(id),
                                     formatNumber(linksOf(claimed)), formatNumber(linksOf(*same->second))));
    }
  }
  if (!claims.empty())
    withFile.doubts.push_back("the file claims more for GPU links or ports than the machine has: " +
                              listed(claims, 2));
}

}  // namespace topo
