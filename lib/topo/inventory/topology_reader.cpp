#include "topo/inventory/topology_reader.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "topo/base/text.hpp"
#include "topo/machine/sysfs/processors.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

std::optional<std::string> textOf(const Element& element, Key key) {
  const auto text = element.text(key);
  return text.empty() ? std::nullopt : std::optional<std::string>(text);
}

std::optional<bool> flagOf(const Element& element, Key key) {
  const auto number = numberOf(element, key);
  return number ? std::optional(*number != 0) : std::nullopt;
}

std::optional<std::uint64_t> hexOf(const Element& element, Key key) {
  return element.has(key) ? parseInteger<std::uint64_t>(trimmed(element.text(key)), 16) : std::nullopt;
}

std::optional<LinkTechnology> technologyOf(Tag tag) {
  switch (tag) {
    case Tag::Nvlink: return LinkTechnology::Nvlink;
    case Tag::Xgmi: return LinkTechnology::Xgmi;
    case Tag::C2c: return LinkTechnology::C2c;
    case Tag::Hccs: return LinkTechnology::Hccs;
    default: return std::nullopt;
  }
}

void readLinks(const Element& element, std::vector<PeerLink>& links) {
  links.reserve(element.descendantCount);
  for (const auto& child : element.children()) {
    const auto technology = technologyOf(child.tag);
    // A library's parser skips an NPU with all its links.
    if (!technology || (child.skipped && !(element.tag == Tag::Npu && child.tag == Tag::Hccs))) continue;
    auto& link = links.emplace_back();
    link.technology = *technology;
    link.end = leadsToCpu(child) ? FarEnd::Cpu : leadsToGpuSwitch(child) ? FarEnd::Switch : FarEnd::Peer;
    link.target = busIdOf(child, Key::Target);
    if (link.end == FarEnd::Peer) {
      if (!link.target) link.oddTarget = textOf(child, Key::Target);
      const auto stated = parseInteger<std::uint32_t>(child.text(Key::TClass), 16);
      if (stated && *stated >> 16U != 0x03 && *stated >> 16U != 0x12) link.oddClass = stated;
    }
    link.count = static_cast<std::int32_t>(numberOf(child, Key::Count).value_or(1));
    if (child.has(Key::Bw)) link.megabytes = numberOf(child, Key::Bw);
    if (child.has(Key::Kind)) link.variety = textOf(child, Key::Kind);
  }
}

void readAccelerator(const Element& element, Inventory::Dialect dialect, Accelerator& facts) {
  facts.statedNumber = numberOf(element, Key::Dev);
  facts.rank = numberOf(element, Key::Rank);
  if (const auto partition = numberOf(element, Key::MloPart); partition >= 0) facts.partition = partition;
  const auto gcn = element.text(Key::Gcn);
  facts.architecture = gcn.empty() ? textOf(element, Key::Soc) : gcnName(gcn);
  const bool isAmd = element.has(Key::Gcn) || element.has(Key::Arch) || dialect == Inventory::Dialect::Rccl;
  const bool countsUnits = isAmd && !isCapabilityOf(element.text(Key::Sm), facts.architecture.value_or(""));
  (countsUnits ? facts.computeUnits : facts.capability) = numberOf(element, Key::Sm);
  facts.features = numberOf(element, Key::Arch);
  facts.aiCores = numberOf(element, Key::AiCores);
  facts.vectorCores = numberOf(element, Key::VectorCores);
  facts.simulatedAs = textOf(element, Key::Simulated);
  facts.uniqueId = textOf(element, Key::UniqueId);
  facts.gpuDirect = flagOf(element, Key::Gdr);
  readLinks(element, facts.links);
}

class TopologyReader {
 public:
  explicit TopologyReader(Origins& origins) : origins_(origins) {}

  Inventory read(const Element& root) {
    if (root.has(Key::Name)) node_.name = root.text(Key::Name);
    node_.dialect = dialectOfFileVersion(leadingNumber(trimmed(root.text(Key::Version))).value_or(0));
    const auto count = [&](Tag tag) {
      return static_cast<std::size_t>(std::ranges::count(root.descendants(), tag, &Element::tag));
    };
    const auto functions = count(Tag::Pci);
    node_.devices.reserve(functions);
    origins_.deviceOfElement.resize(root.index + root.descendantCount + 1);
    origins_.devices.reserve(functions);
    origins_.accelerators.reserve(functions);
    node_.ports.reserve(count(Tag::Net));
    for (const auto& cpu : root.children()) {
      if (cpu.is(Tag::Cpu)) readCpu(cpu);
    }
    node_.derive();
    return std::move(node_);
  }

 private:
  void readCpu(const Element& cpu) {
    const auto hash = hexOf(cpu, Key::HostHash);
    const auto [host, isNew] = hosts_.try_emplace(hash.value_or(0), hosts_.size());
    if (isNew) node_.hosts.push_back({hash});
    const auto number = numberOf(cpu, Key::NumaId);
    const auto family = numberOf(cpu, Key::FamilyId);
    node_.numaNodes.push_back(
        {host->second,
         number >= 0 ? number : std::nullopt,
         cpusOf(cpu),
         {textOf(cpu, Key::Arch), textOf(cpu, Key::Vendor),
          family ? std::optional(linuxFamily(*family)) : std::nullopt, numberOf(cpu, Key::ModelId)}});
    origins_.numaNodes.push_back(&cpu);
    readContents(cpu, std::nullopt);
  }

  void readContents(const Element& holder, std::optional<std::size_t> device) {
    for (const auto& child : holder.children()) {
      if (child.is(Tag::Pci)) readPci(child, device);
      if (!child.is(Tag::Nic)) continue;
      for (const auto& net : child.children()) {
        if (net.is(Tag::Net)) readNet(net, device);
      }
    }
  }

  void readPci(const Element& pci, std::optional<std::size_t> parent) {
    const auto index = node_.devices.size();
    const auto* accelerator = pci.child(Tag::Gpu);
    for (const auto& child : pci.children()) {
      if (accelerator == nullptr && child.tag == Tag::Npu) accelerator = &child;
    }
    origins_.deviceOfElement[pci.index] = index;
    addDevice(pci, accelerator, parent);
    readContents(pci, index);
    for (const auto& child : pci.children()) {
      if (isLaterPartition(child)) addDevice(pci, &child, parent);
    }
  }

  void addDevice(const Element& pci, const Element* accelerator, std::optional<std::size_t> parent) {
    // Copying a blank one is much quicker than making one, which clears all of its bytes.
    static const Device kBlank{};
    auto& device = node_.devices.emplace_back(kBlank);
    device.kind = kindOf(pci);
    device.address = pci.text(Key::BusId);
    device.ids = idsOf(pci);
    // The libraries write 0 for an id that they could not read.
    if (device.ids.vendor == 0U) device.ids.vendor = device.ids.device = std::nullopt;
    device.numaNode = node_.numaNodes.size() - 1;
    device.parent = parent;
    for (const auto stated : {Availability::Hidden, Availability::Bonded}) {
      if (pci.has(Key::State) && pci.text(Key::State) == stateOf(stated) && accelerator == nullptr)
        device.availability = stated;
    }
    device.maximumLink = linkOf(pci);
    if (pci.has(Key::CurrentLinkSpeed) || pci.has(Key::CurrentLinkWidth))
      device.trainedLink = PcieLink::parse(pci.text(Key::CurrentLinkSpeed), pci.text(Key::CurrentLinkWidth));
    if (accelerator != nullptr) readAccelerator(*accelerator, node_.dialect, device.accelerator.emplace());
    origins_.devices.push_back(&pci);
    origins_.accelerators.push_back(accelerator);
  }

  void readNet(const Element& net, std::optional<std::size_t> device) {
    const auto speed = numberOf(net, Key::Speed);
    Port port{.device = device,
              .numaNode = node_.numaNodes.size() - 1,
              .number = numberOf(net, Key::Port),
              .libraryNumber = numberOf(net, Key::Dev),
              .megabits = speed > 0 ? speed : std::nullopt,
              .guid = hexOf(net, Key::Guid),
              .gpuDirect = flagOf(net, Key::Gdr)};
    if (net.has(Key::Name)) port.name = net.text(Key::Name);
    // Only a port that is up gets a number or a speed.
    if (isDown(net) || net.has(Key::Dev) || net.has(Key::Speed)) port.isUp = !isDown(net);
    // Each rank of a job hangs an interface without a PCI function off its own CPU, so a dump may repeat it.
    if (!device && port.name &&
        !loosePorts_
             .emplace(node_.numaNodes.back().host, *port.name, port.number, port.libraryNumber, port.megabits)
             .second)
      return;
    node_.ports.push_back(std::move(port));
    origins_.ports.push_back(&net);
  }

  using Number = std::optional<std::int64_t>;

  Origins& origins_;
  Inventory node_;
  std::map<std::uint64_t, std::size_t> hosts_;
  std::set<std::tuple<std::size_t, std::string, Number, Number, Number>> loosePorts_;
};

}  // namespace

Inventory inventoryOf(const Outline& topology, Origins& origins) {
  return TopologyReader(origins).read(*topology.root());
}

Inventory inventoryOf(const Outline& topology) {
  Origins unused;
  return inventoryOf(topology, unused);
}

Inventory inventoryOf(const Document& topology) {
  return inventoryOf(Outline(topology));
}

}  // namespace topo
