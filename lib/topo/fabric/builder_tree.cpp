#include <algorithm>
#include <array>
#include <utility>

#include "topo/fabric/builder.hpp"
#include "topo/loader/reading.hpp"
#include "topo/loader/required.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// The address under which a host's NICs that hang directly off a CPU are all one.
constexpr std::uint64_t kCpuNicAddress = UINT64_MAX;

}  // namespace

Fabric FabricBuilder::build(const Outline& outline) {
  const auto* root = outline.root();
  if (root == nullptr) return {};
  nodeOfElement_.resize(outline.elements().size());
  fabric_.nodes.reserve(std::min<std::size_t>(root->descendantCount, 64));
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
  // Nothing from here on can fail, and only paths need it.
  if (purpose_ == Purpose::Show) {
    flattenBroadcomSwitches();
    joinCpus();
    for (auto& node : fabric_.nodes) {
      std::stable_sort(node.links.begin(), node.links.end(),
                       [](const auto& a, const auto& b) { return a.bandwidth > b.bandwidth; });
    }
  }
  return std::move(fabric_);
}

void FabricBuilder::addCpu(const Element& cpu) {
  require(cpu, Key::NumaId);
  requireCpuIdentity(cpu);
  const auto id = addNode(NodeKind::Cpu, &cpu, std::nullopt);
  for (const auto& child : cpu.children()) {
    if (child.tag == Tag::Pci && merge_.keeps(child)) addPci(child, id);
  }
  if (const auto* nic = cpu.child(Tag::Nic); nic != nullptr) {
    if (const auto node = addNic(cpu, id)) connectBoth(id, {*node, LinkKind::Pci, kLocalBandwidth, nic});
  }
}

void FabricBuilder::requireCpuIdentity(const Element& cpu) {
  if (!require(cpu, Key::Arch)) return;
  const auto make = readCpuMake(release_, cpu);
  if (make == CpuMake::UnknownX86) require(cpu, Key::Vendor);
  if (make == CpuMake::Intel || make == CpuMake::Zhaoxin ||
      (make == CpuMake::Amd && release_.tunesForAmdCpus)) {
    require(cpu, Key::FamilyId);
    require(cpu, Key::ModelId);
  }
}

void FabricBuilder::addPci(const Element& pci, NodeId parent) {
  const bool classified = require(pci, Key::Class) && !merge_.supplies(pci, Key::Class);
  require(pci, Key::BusId, merge_.fills(pci) ? Verdict::Crashes : Verdict::Rejected);
  // Detection overwrites the class with the real one, which is taken to fit what the element holds.
  const auto kind = kindOf(pci);
  const bool holdsGpu = pci.child(Tag::Gpu) != nullptr;
  auto role = kind == DeviceKind::Gpu   ? ClassRole::Gpu
              : kind == DeviceKind::Nic ? ClassRole::Nic
                                        : ClassRole::Switch;
  if (classified && !(holdsGpu && release_.gpuChildOverridesClass))
    role = readClass(release_, pci.text(Key::Class));

  std::array<NodeId, 2> built{};  // a GPU and a NIC at most
  std::size_t count = 0;
  const auto keep = [&](std::optional<NodeId> node) {
    if (node) built.at(count++) = *node;
  };
  const auto address = readBusNumber(pci.text(Key::BusId));
  const bool holdsNic = pci.child(Tag::Nic) != nullptr;
  if (role == ClassRole::Gpu) keep(addGpu(pci, parent));
  if (holdsNic || (role == ClassRole::Nic && merge_.fills(pci))) {
    keep(addNic(pci, parent));
  } else if (kind == DeviceKind::Npu && purpose_ == Purpose::Show) {
    keep(addNode(NodeKind::Npu, &pci, parent, address));
  } else if (role == ClassRole::Switch) {
    const auto id = addNode(NodeKind::Switch, &pci, parent, address);
    keep(id);
    refuseGpuInSwitch(pci);
    for (const auto& child : pci.children()) {
      if (child.tag == Tag::Pci && merge_.keeps(child)) addPci(child, id);
    }
  }
  if (count == 0) return;
  require(pci, Key::LinkWidth);
  require(pci, Key::LinkSpeed);
  const double bandwidth = purpose_ == Purpose::Show ? readLinkBandwidth(release_, pci) : 0;
  for (const auto id : std::span(built).first(count))
    connectBoth(parent, {id, LinkKind::Pci, bandwidth, &pci});
}

std::optional<NodeId> FabricBuilder::addGpu(const Element& pci, NodeId parent) {
  const auto* gpu = pci.child(Tag::Gpu);
  if (!merge_.fills(pci) && (gpu == nullptr || !gpu->has(Key::Rank))) return std::nullopt;
  const auto address = readBusNumber(pci.text(Key::BusId));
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
  if (gpu != nullptr && merge_.keeps(*gpu)) {
    require(*gpu, Key::Sm);
    if (release_.readsGcn) {
      require(*gpu, Key::Gcn, release_.gcnIsNumber ? Verdict::Rejected : Verdict::Crashes);
      require(*gpu, Key::Arch);
    }
    require(*gpu, Key::Dev);
    require(*gpu, Key::Gdr);
  }
  return addNode(NodeKind::Gpu, &pci, parent, address);
}

/// Returns the NIC's node if it is new, and so needs a link to its parent.
std::optional<NodeId> FabricBuilder::addNic(const Element& holder, NodeId parent) {
  auto address = kCpuNicAddress;
  if (holder.tag == Tag::Pci)
    address = readBusNumber(holder.text(Key::BusId)) & (release_.mergesNicFunctions ? ~0xfULL : ~0ULL);
  const auto known = find(NodeKind::Nic, fabric_.nodes[parent].host, address);
  const auto id = known ? *known : addNode(NodeKind::Nic, &holder, parent, address);
  const auto nets = netsOf(holder);
  for (const auto* net : nets) {
    if (merge_.keeps(*net)) addNet(*net, id);
  }
  if (nets.empty() && holder.tag == Tag::Pci && purpose_ == Purpose::Show) {
    connectBoth(
        id, {addNode(NodeKind::Net, &holder, id, kCpuNicAddress), LinkKind::Net, kLocalBandwidth, &holder});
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
  // A net that only detection will number has a speed that only detection knows.
  connectBoth(nic, {id, LinkKind::Net,
                    dev || net.has(Key::Speed) ? readNetBandwidth(release_, net) : kLocalBandwidth, &net});
}

void FabricBuilder::refuseGpuInSwitch(const Element& pci) {
  const auto* gpu = pci.child(Tag::Gpu);
  if (gpu == nullptr || !gpu->has(Key::Rank) || !merge_.keeps(*gpu)) return;
  findings_
      .add(Rule::ClassMisread, pci.spanOf(Key::Class),
           "{} takes class \"{}\" for a switch, and rejects the <gpu> in it", release_.title,
           pci.text(Key::Class))
      .as(Severity::Error, Verdict::Rejected)
      .quote("Attribute class of node gpu not found")
      .advise("a GPU's class starts with 0x03");
}

void FabricBuilder::flattenBroadcomSwitches() {
  auto& nodes = fabric_.nodes;
  for (const auto id : fabric_.all(NodeKind::Switch)) {
    std::vector<Link> links;
    for (const auto& link : std::exchange(nodes[id].links, {})) {
      auto& child = nodes[link.to];
      const bool absorbed = child.kind == NodeKind::Switch && child.element->parent == nodes[id].element &&
                            isAbsorbed(release_, *child.element);
      if (!absorbed) {
        links.push_back(link);
        continue;
      }
      for (const auto& inherited : std::exchange(child.links, {})) {
        if (inherited.to == id) continue;
        links.push_back(inherited);
        for (auto& back : nodes[inherited.to].links) back.to = back.to == link.to ? id : back.to;
      }
    }
    nodes[id].links = std::move(links);
  }
}

bool FabricBuilder::require(const Element& element, Key key, Verdict otherwise) {
  if (element.has(key) || merge_.supplies(element, key)) return true;
  auto& finding = reportMissing(release_, element, key, otherwise, findings_);
  const auto* rule = ruleFor(element.tag).find(key);
  if (!merge_.detects() || rule->atRunTime == AtRunTime::Untouched) return false;
  if (merge_.fillsForSomeRanks(element)) {
    finding.note(
        "a net listed by name keeps this element in every rank, but only the ranks whose GPU is below it "
        "fill it in");
  } else if (!merge_.fills(element)) {
    finding.note("a net listed by name keeps this element, but detection fills in nothing above such a net");
  } else if (key == Key::ModelId) {
    finding.note("detection supplies modelid only if familyid is absent too");
  } else {
    finding.note("the machine has no such device, so detection cannot supply it");
  }
  return false;
}

std::uint32_t FabricBuilder::hostOf(const Element& element) {
  const bool overwritten = purpose_ == Purpose::Predict && merge_.detects() && release_.overwritesHostHash;
  const auto hash = overwritten ? 0 : readHostHash(release_, element);
  return hosts_.try_emplace(hash, hosts_.size()).first->second;
}

NodeId FabricBuilder::addNode(NodeKind kind, const Element* element, std::optional<NodeId> parent,
                              std::uint64_t address) {
  const auto id = static_cast<NodeId>(fabric_.nodes.size());
  const auto host = parent ? fabric_.nodes[*parent].host : element != nullptr ? hostOf(*element) : 0;
  fabric_.nodes.push_back({kind, element, host, address, parent ? fabric_.nodes[*parent].cpu : id});
  fabric_.nodes.back().links.reserve(kind == NodeKind::Gpu ? 8 : 3);
  byAddress_.try_emplace({address, kind, host}, id);
  if (element != nullptr && !nodeOfElement_[element->index]) nodeOfElement_[element->index] = id;
  return id;
}

std::optional<NodeId> FabricBuilder::find(NodeKind kind, std::uint32_t host, std::uint64_t address) const {
  const auto found = byAddress_.find({address, kind, host});
  return found == byAddress_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace topo
