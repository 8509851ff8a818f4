#include <algorithm>
#include <utility>

#include "topo/fabric/builder.hpp"
#include "topo/loader/reading.hpp"
#include "topo/loader/required.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {

Fabric FabricBuilder::build(const Outline& outline) {
  const auto* root = outline.root();
  if (root == nullptr) return {};
  nodeOfElement_.resize(outline.elements().size());
  fabric_.nodes.reserve(std::min<std::size_t>(root->descendantCount, 128));
  elementOfNode_.reserve(fabric_.nodes.capacity());
  directedLinks_.reserve(fabric_.nodes.capacity());
  for (const auto& cpu : root->children()) {
    if (merge_.keeps(cpu)) addCpu(cpu);
  }
  for (const auto& element : root->descendants()) {
    if (!merge_.keeps(element)) continue;
    if (element.tag == Tag::Gpu || element.tag == Tag::Npu) addPeerLinks(element);
    if (element.tag == Tag::Pcilink && release_.readsPciLink) addSwitchLink(element);
  }
  checkReverseLinks();
  checkSize();
  if (release_.dropsSlowerPorts) dropSlowerPorts();
  flattenBroadcomSwitches();
  joinCpus();
  sortLinks();
  return std::move(fabric_);
}

void FabricBuilder::addCpu(const Element& cpu) {
  require(cpu, Key::NumaId);
  requireCpuIdentity(cpu);
  const auto id = addNode(NodeKind::Cpu, &cpu, std::nullopt);
  fabric_.nodes[id].traits = CpuTraits{readCpuMake(release_, cpu), isRomeClass(release_, cpu)};
  for (const auto& child : cpu.children()) {
    if (child.tag == Tag::Pci && merge_.keeps(child)) addPci(child, id);
    const auto nic = &child == cpu.child(Tag::Nic) ? addNic(cpu, id) : std::nullopt;
    if (nic) connectBoth(id, {*nic, LinkKind::Pci, kLocalBandwidth});
  }
}

void FabricBuilder::requireCpuIdentity(const Element& cpu) {
  if (!require(cpu, Key::Arch)) return;
  const auto make = readCpuMake(release_, cpu);
  if (make == CpuMake::UnknownX86) require(cpu, Key::Vendor);
  const bool needsBoth = make == CpuMake::Intel || make == CpuMake::Zhaoxin;
  if (needsBoth || (make == CpuMake::Amd && release_.needsAmdFamily)) require(cpu, Key::FamilyId);
  if (needsBoth || (make == CpuMake::Amd && release_.needsAmdModel)) require(cpu, Key::ModelId);
}

void FabricBuilder::addPci(const Element& pci, NodeId parent) {
  const bool classified = require(pci, Key::Class) && !merge_.supplies(pci, Key::Class);
  require(pci, Key::BusId,
          merge_.fills(pci) || merge_.isInvented(pci) ? LoadResult::Crashes : LoadResult::Rejected);
  // Detection overwrites the class with the real one, which is taken to fit what the element holds.
  const auto kind = kindOf(pci);
  const bool holdsGpu = pci.child(Tag::Gpu) != nullptr;
  auto role = kind == DeviceKind::Gpu   ? ClassRole::Gpu
              : kind == DeviceKind::Nic ? ClassRole::Nic
                                        : ClassRole::Switch;
  if (classified && !(holdsGpu && release_.gpuChildOverridesClass))
    role = readClass(release_, pci.text(Key::Class));

  if (holdsGpu && role != ClassRole::Switch && release_.buildsGpuUnderDeviceClasses) role = ClassRole::Gpu;
  const auto address = readBusNumber(pci, Key::BusId);
  const auto firstBuilt = static_cast<NodeId>(fabric_.nodes.size());
  if (role == ClassRole::Gpu && kind != DeviceKind::Npu) addGpus(pci, parent);
  const auto gpusEnd = static_cast<NodeId>(fabric_.nodes.size());
  std::optional<NodeId> other;
  if (pci.child(Tag::Nic) != nullptr || (role == ClassRole::Nic && merge_.fills(pci))) {
    other = addNic(pci, parent);
  } else if (kind == DeviceKind::Npu && merge_.fills(pci)) {
    other = addNode(NodeKind::Npu, &pci, parent, address);
  } else if (role == ClassRole::Switch) {
    other = addNode(NodeKind::Switch, &pci, parent, address);
    refuseGpuInSwitch(pci);
    for (const auto& child : pci.children()) {
      if (child.tag == Tag::Pci && merge_.keeps(child)) addPci(child, *other);
    }
  }
  if (firstBuilt == gpusEnd && !other) return;
  require(pci, Key::LinkWidth);
  require(pci, Key::LinkSpeed);
  const double bandwidth = readLinkBandwidth(release_, pci);
  for (auto gpu = firstBuilt; gpu < gpusEnd; ++gpu) connectBoth(parent, {gpu, LinkKind::Pci, bandwidth});
  if (other) connectBoth(parent, {*other, LinkKind::Pci, bandwidth});
}

void FabricBuilder::addGpus(const Element& pci, NodeId parent) {
  const auto* gpu = pci.child(Tag::Gpu);
  if (!merge_.fills(pci) && (gpu == nullptr || !gpu->has(Key::Rank))) return;
  const auto address = readBusNumber(pci, Key::BusId);
  if (release_.reservesGpuFunctionBits && (address & 3U) != 0 &&
      (gpu != nullptr || idsOf(pci).vendor != kAmdVendor)) {
    findings_
        .add(Rule::GpuFunction, pci.spanOf(Key::BusId), "{} rejects a GPU on PCI function {}", release_.title,
             address & 15U)
        .quote(
            "BusId {:#x} has non-zero bits in MLOPart mask 0x3, cannot encode MLOPart partition index "
            "without collision",
            address);
  }
  addGpu(pci, gpu, parent);
  for (const auto& child : pci.children()) {
    if (isLaterPartition(child) && merge_.keeps(child)) {
      addGpu(pci, &child, parent);
    } else if (release_.readsEveryGpuOfPci && merge_.isFinished() && &child != gpu && child.tag == Tag::Gpu &&
               child.has(Key::Rank)) {
      requireGpuIdentity(child);  // another rank's copy
    }
  }
}

void FabricBuilder::addGpu(const Element& pci, const Element* gpu, NodeId parent) {
  const auto id = addNode(NodeKind::Gpu, &pci, parent, readBusNumber(pci, Key::BusId));
  fabric_.nodes[id].traits = GpuTraits{};
  if (gpu == nullptr) return;
  fabric_.nodes[id].traits = GpuTraits{.dev = readInteger(*gpu, Key::Dev),
                                       .rank = readInteger(*gpu, Key::Rank),
                                       .gpuDirect = readInteger(*gpu, Key::Gdr) != 0,
                                       .sm = readInteger(*gpu, Key::Sm),
                                       .architecture = readArchitecture(release_, *gpu)};
  nodeOfElement_[gpu->index] = id;
  if (merge_.keeps(*gpu)) requireGpuIdentity(*gpu);
}

void FabricBuilder::requireGpuIdentity(const Element& gpu) {
  require(gpu, Key::Sm);
  if (release_.readsGcn) {
    require(gpu, Key::Gcn, release_.gcnIsNumber ? LoadResult::Rejected : LoadResult::Crashes);
    require(gpu, Key::Arch);
  }
  require(gpu, Key::Dev);
  require(gpu, Key::Gdr);
  if (const auto partition = readInteger(gpu, Key::MloPart);
      partition > release_.mostGpuPartition && !merge_.fills(gpu)) {
    findings_
        .add(Rule::NumberImpossible, gpu.spanOf(Key::MloPart), "{} splits a GPU in two at most",
             release_.title)
        .as(Severity::Error, LoadResult::Rejected)
        .quote("MLOPart index {} out of range (max {})", *partition, release_.mostGpuPartition);
  }
}

/// Returns the NIC's node if it is new, and so needs a link to its parent.
std::optional<NodeId> FabricBuilder::addNic(const Element& holder, NodeId parent) {
  auto address = kCpuNicAddress;
  if (holder.tag == Tag::Pci)
    address = readBusNumber(holder, Key::BusId) & (release_.mergesNicFunctions ? ~0xfULL : ~0ULL);
  const auto known = find(NodeKind::Nic, fabric_.nodes[parent].host, address);
  const auto id = known ? *known : addNode(NodeKind::Nic, &holder, parent, address);
  const auto nets = netsOf(holder);
  for (const auto* net : nets) {
    if (merge_.keeps(*net)) addNet(*net, id);
  }
  if (nets.empty() && holder.tag == Tag::Pci && merge_.fills(holder)) {
    const auto net = addNode(NodeKind::Net, &holder, id, kCpuNicAddress);
    fabric_.nodes[net].traits = NetTraits{};
    connectBoth(id, {net, LinkKind::Net, kLocalBandwidth});
  }
  return known ? std::nullopt : std::optional(id);
}

void FabricBuilder::addNet(const Element& net, NodeId nic) {
  const auto dev = readInteger(net, Key::Dev);
  if (!dev && (!merge_.fills(net) || isDown(net))) return;
  if (release_.readsNetFlags && readInteger(net, Key::Net) == 0) return;
  const auto address = dev ? static_cast<std::uint32_t>(*dev) : kCpuNicAddress;
  const bool shadowed = dev && find(NodeKind::Net, fabric_.nodes[nic].host, address);
  const auto id = addNode(NodeKind::Net, &net, nic, address);
  fabric_.nodes[id].shadowed = shadowed;
  const bool isSpeedKnown = net.has(Key::Speed) || !merge_.fills(net);
  fabric_.nodes[id].traits =
      NetTraits{.dev = dev,
                .gpuDirect = readInteger(net, Key::Gdr) != 0,
                .isSpeedKnown = isSpeedKnown,
                .guid = net.has(Key::Guid) ? std::optional(readHex(net.text(Key::Guid))) : std::nullopt,
                .port = readInteger(net, Key::Port).value_or(0),
                .rail = readInteger(net, Key::Rail),
                .plane = readInteger(net, Key::Plane),
                .latency = leadingNumber(net.text(Key::Latency)).value_or(0)};
  connectBoth(nic, {id, LinkKind::Net, isSpeedKnown ? readNetBandwidth(release_, net) : kLocalBandwidth});
}

void FabricBuilder::refuseGpuInSwitch(const Element& pci) {
  const auto* gpu = pci.child(Tag::Gpu);
  if (gpu == nullptr || !gpu->has(Key::Rank) || !merge_.keeps(*gpu)) return;
  findings_
      .add(Rule::ClassMisread, pci.spanOf(Key::Class),
           "{} takes class \"{}\" for a switch, and rejects the <gpu> in it", release_.title,
           pci.text(Key::Class))
      .as(Severity::Error, LoadResult::Rejected)
      .quote("Attribute class of node gpu not found")
      .advise("a GPU's class starts with 0x03");
}

void FabricBuilder::flattenBroadcomSwitches() {
  auto& nodes = fabric_.nodes;
  // The library takes the far end of a `pcilink` for a child too.
  for (const auto& link : directedLinks_) {
    const bool areJoined =
        link.kind == LinkKind::Pci && nodes[link.from].linkTo(link.to, LinkKind::Pci) != nullptr;
    if (areJoined && !isAbsorbed(release_, *elementOfNode_[link.from]) &&
        isLowerLevelOf(release_, *elementOfNode_[link.to], *elementOfNode_[link.from]))
      absorb(link.from, link.to);
  }
  for (NodeId lower = 0; lower < nodes.size(); ++lower) {
    if (nodes[lower].kind != NodeKind::Switch || !isAbsorbed(release_, *elementOfNode_[lower])) continue;
    const auto upper = *nodeOfElement_[elementOfNode_[lower]->parent->index];
    if (nodes[lower].links.size() == 1) refuseEmptyLowerLevel(upper, lower);
    if (nodes[upper].linkTo(lower, LinkKind::Pci) != nullptr) absorb(upper, lower);
  }
}

void FabricBuilder::absorb(NodeId upper, NodeId lower) {
  auto& nodes = fabric_.nodes;
  auto inherited = std::exchange(nodes[lower].links, {});
  std::erase_if(inherited, [&](const Link& link) { return link.to == upper; });
  for (const auto& link : inherited) {
    for (auto& back : nodes[link.to].links) back.to = back.to == lower ? upper : back.to;
  }
  auto& links = nodes[upper].links;
  links.insert(links.erase(std::ranges::find(links, lower, &Link::to)), inherited.begin(), inherited.end());
}

/// In absorbing a level that has no links to hand over, a switch loses its uplink, unless that is its
/// narrowest link.
void FabricBuilder::refuseEmptyLowerLevel(NodeId upper, NodeId lower) {
  const auto& links = fabric_.nodes[upper].links;
  const auto uplink = readLinkBandwidth(release_, *elementOfNode_[upper]);
  if (std::ranges::none_of(links, [&](const Link& link) { return link.bandwidth < uplink; })) return;
  findings_
      .add(Rule::LinkOneWay, elementOfNode_[lower]->span,
           "{} loses the uplink of {} when it absorbs this empty level", release_.title,
           describe(*elementOfNode_[upper]))
      .quote("Failed to find reverse path from remNode")
      .advise("remove the empty switch");
}

void FabricBuilder::dropSlowerPorts() {
  std::vector<std::tuple<std::uint64_t, double, NodeId>> ports;
  for (const auto id : fabric_.all(NodeKind::Net)) {
    const auto& net = fabric_.nodes[id];
    if (net.asNet().guid && net.asNet().isSpeedKnown)
      ports.emplace_back(*net.asNet().guid, -net.links.front().bandwidth, id);
  }
  std::ranges::sort(ports);
  for (auto fastest = ports.begin(), port = fastest; port != ports.end(); ++port) {
    const auto& [guid, slowness, id] = *port;
    if (guid != std::get<0>(*fastest)) fastest = port;
    if (slowness == std::get<1>(*fastest)) continue;
    std::get<NetTraits>(fabric_.nodes[id].traits).isDropped = true;
    const auto& net = *elementOfNode_[id];
    findings_
        .add(Rule::PortUnused, net.spanOf(Key::Guid), "{} never uses {}: {} has the same guid and is faster",
             release_.title, describe(net), describe(*elementOfNode_[std::get<2>(*fastest)]))
        .note("its {} GB/s add nothing", formatNumber(-slowness))
        .restsOn(net.spanOf(Key::Speed));
  }
}

bool FabricBuilder::require(const Element& element, Key key, LoadResult otherwise) {
  if (element.has(key) || merge_.supplies(element, key)) return true;
  auto& finding = reportMissing(release_, element, key, otherwise, findings_);
  const auto reason = merge_.reasonNotSupplied(element, key);
  if (reason.empty()) return false;
  finding.note("{}", reason);
  if (finding.fix.empty() && element.tag == Tag::Cpu)
    finding.advise(
        "copy the whole <cpu> tag from `topo detect --template` on such a machine: it needs arch, and on x86 "
        "also vendor, familyid and modelid");
  return false;
}

std::uint32_t FabricBuilder::hostOf(const Element& element) {
  const auto hash = merge_.overwritesHosts() ? 0 : readHostHash(release_, element);
  return hosts_.try_emplace(hash, hosts_.size()).first->second;
}

NodeId FabricBuilder::addNode(NodeKind kind, const Element* element, std::optional<NodeId> parent,
                              std::uint64_t address) {
  const auto id = static_cast<NodeId>(fabric_.nodes.size());
  const auto host = parent ? fabric_.nodes[*parent].host : element != nullptr ? hostOf(*element) : 0;
  const auto name = element == nullptr ? ""
                                       : element->text(element->tag == Tag::Net ? Key::Name
                                                       : kind == NodeKind::Cpu  ? Key::NumaId
                                                                                : Key::BusId);
  elementOfNode_.push_back(element);
  const auto cpu = parent ? fabric_.nodes[*parent].cpu : id;
  auto& node = fabric_.nodes.emplace_back(Node{.kind = kind, .host = host, .address = address, .cpu = cpu});
  node.name = name;
  node.links.reserve(kind == NodeKind::Gpu ? 8 : 3);
  const bool isLookedUp = kind != NodeKind::Cpu && (kind != NodeKind::Switch || release_.readsPciLink);
  if (isLookedUp) byAddress_.try_emplace({address, kind, host}, id);
  if (element != nullptr && !nodeOfElement_[element->index]) nodeOfElement_[element->index] = id;
  return id;
}

std::optional<NodeId> FabricBuilder::find(NodeKind kind, std::uint32_t host, std::uint64_t address) const {
  const auto found = byAddress_.find({address, kind, host});
  return found == byAddress_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace topo
