#include "topo/inventory/topology_writer.hpp"

#include <fmt/format.h>
#include <array>
#include <map>

#include "topo/inventory/shared_buses.hpp"
#include "topo/machine/sysfs/processors.hpp"

namespace topo {
namespace {

void state(Statements& statements, Key key, const std::optional<std::string>& text) {
  if (text) statements.push_back({key, *text});
}

template <class Number>
void state(Statements& statements, Key key, std::optional<Number> number) {
  if (number) statements.push_back({key, std::to_string(*number)});
}

template <class Number>
void stateHex(Statements& statements, Key key, std::optional<Number> number, int digits = 1) {
  if (number) statements.push_back({key, fmt::format("0x{:0{}x}", *number, digits)});
}

pugi::xml_node appendWith(pugi::xml_node parent, Tag tag, const Statements& statements) {
  auto element = append(parent, tag);
  for (const auto& [key, value] : statements)
    element.append_attribute(nameOf(key).data()).set_value(value.c_str());
  return element;
}

std::uint32_t classOfFarEnd(const Inventory& node, const PeerLink& link) {
  if (link.end != FarEnd::Peer) return link.end == FarEnd::Switch ? kGpuSwitchClass : kLinkedCpuClass;
  const auto ids = link.peer ? node.devices[*link.peer].ids : PciIds{};
  return ids.isDisplay() || ids.hasAcceleratorClass() ? *ids.classCode : kGpuClass;
}

class TopologyWriter {
 public:
  TopologyWriter(const Inventory& node, pugi::xml_node root) : node_(node), root_(root) {}

  void write(int nodeOfUnplaced) {
    fill(root_, Key::Version, fileVersionOf(node_.dialect));
    if (node_.name) set(root_, Key::Name, *node_.name);
    writeNumaNodes(nodeOfUnplaced);
    for (const auto& device : node_.devices) writeDevice(device);
    SharedBuses buses;
    for (const auto& port : node_.ports) {
      const auto id = node_.busIdOf(port);
      if (node_.source == Inventory::Source::Machine && id && port.number > 0 && !port.isOnRequestOnly)
        buses.addAdapter(*id, port.name.value_or(""));
    }
    for (auto port : node_.ports) {
      if (port.isOnRequestOnly) continue;
      const auto id = node_.busIdOf(port);
      if (id && buses.leaveNumberToLibrary(*id, port.name.value_or(""), port.number)) port.number.reset();
      appendWith(findOrAppend(port.device ? pcis_[*port.device] : cpus_[port.numaNode], Tag::Nic), Tag::Net,
                 statementsOf(port));
    }
  }

 private:
  void writeNumaNodes(int nodeOfUnplaced) {
    std::map<std::size_t, pugi::xml_node> homeOfUnplaced;
    cpus_.resize(node_.numaNodes.size());
    for (const bool placed : {true, false}) {
      for (std::size_t index = 0; index < cpus_.size(); ++index) {
        const auto& numaNode = node_.numaNodes[index];
        if (numaNode.number.has_value() != placed) continue;
        auto& cpu = cpus_[index] = placed ? pugi::xml_node() : homeOfUnplaced[numaNode.host];
        if (cpu) continue;
        Statements identity;
        stateHex(identity, Key::HostHash, node_.hosts[numaNode.host].hash);
        identity.push_back({Key::NumaId, std::to_string(numaNode.number.value_or(nodeOfUnplaced))});
        cpu = appendWith(root_, Tag::Cpu, identity);
        for (const auto& [key, value] : statementsOf(numaNode)) set(cpu, key, value);
        // The only NCCL releases that read an AMD CPU's family number it as Linux does.
        if (numaNode.cpu.family && node_.dialect == Inventory::Dialect::Nccl)
          set(cpu, Key::FamilyId, std::to_string(*numaNode.cpu.family));
        if (!placed && nodeOfUnplaced < 0 && node_.dialect == Inventory::Dialect::Nccl)
          fill(cpu, Key::Affinity, "");
        if (numaNode.number == nodeOfUnplaced) homeOfUnplaced[numaNode.host] = cpu;
      }
    }
  }

  void writeDevice(const Device& device) {
    if (device.isOnRequestOnly) return void(pcis_.emplace_back());

    const auto parent = device.parent ? pcis_[*device.parent] : cpus_[device.numaNode];
    auto pci =
        pcis_.emplace_back(node_.sharesAddress(device) ? pcis_[device.physical]
                                                       : appendWith(parent, Tag::Pci, statementsOf(device)));
    // The libraries demand both, and these values stand for unknown.
    fill(pci, Key::LinkSpeed, "");
    fill(pci, Key::LinkWidth, "0");
    if (!device.accelerator) return;
    const auto element = appendWith(pci, device.kind == DeviceKind::Npu ? Tag::Npu : Tag::Gpu,
                                    statementsOf(*device.accelerator, device.kind));
    for (const auto& link : device.accelerator->links) writeLink(link, element);
  }

  void writeLink(const PeerLink& link, pugi::xml_node accelerator) const {
    constexpr std::array kTags{Tag::Nvlink, Tag::Xgmi, Tag::C2c, Tag::Hccs};
    appendWith(accelerator, kTags.at(static_cast<std::size_t>(link.technology)), statementsOf(node_, link));
  }

  const Inventory& node_;
  pugi::xml_node root_;
  std::vector<pugi::xml_node> cpus_;
  std::vector<pugi::xml_node> pcis_;
};

}  // namespace

Statements statementsOf(const NumaNode& numaNode) {
  Statements statements;
  if (numaNode.cpus) statements.push_back({Key::Affinity, numaNode.cpus->mask()});
  const auto& cpu = numaNode.cpu;
  state(statements, Key::Arch, cpu.arch);
  state(statements, Key::Vendor, cpu.vendor);
  if (cpu.family)
    state(statements, Key::FamilyId, std::optional(libraryFamily(static_cast<std::uint16_t>(*cpu.family))));
  state(statements, Key::ModelId, cpu.model);
  return statements;
}

Statements statementsOf(const Device& device) {
  Statements statements{{Key::BusId, device.address}};
  const auto& ids = device.ids;
  stateHex(statements, Key::Class, ids.classCode, 6);
  stateHex(statements, Key::Vendor, ids.vendor, 4);
  stateHex(statements, Key::Device, ids.device, 4);
  stateHex(statements, Key::SubsystemVendor, ids.subsystemVendor, 4);
  stateHex(statements, Key::SubsystemDevice, ids.subsystemDevice, 4);
  const auto& most = device.maximumLink;
  const auto now = device.currentLink();
  if (most.generation) statements.push_back({Key::LinkSpeed, speedSpelling(*most.generation)});
  state(statements, Key::LinkWidth, most.lanes);
  if (now.generation < most.generation)
    statements.push_back({Key::CurrentLinkSpeed, speedSpelling(*now.generation)});
  if (now.lanes < most.lanes) state(statements, Key::CurrentLinkWidth, now.lanes);
  if (const auto word = stateOf(device.availability); !word.empty())
    statements.push_back({Key::State, std::string(word)});
  return statements;
}

Statements statementsOf(const Accelerator& accelerator, DeviceKind kind) {
  Statements statements;
  state(statements, Key::Dev, accelerator.statedNumber);
  if (kind == DeviceKind::Npu) {
    state(statements, Key::Soc, accelerator.architecture);
    state(statements, Key::AiCores, accelerator.aiCores);
    state(statements, Key::VectorCores, accelerator.vectorCores);
    state(statements, Key::Simulated, accelerator.simulatedAs);
    return statements;
  }
  state(statements, Key::Sm, accelerator.computeUnits ? accelerator.computeUnits : accelerator.capability);
  state(statements, Key::Gcn, accelerator.architecture);
  state(statements, Key::Arch, accelerator.features);
  state(statements, Key::Rank, accelerator.rank);
  state(statements, Key::Gdr, accelerator.gpuDirect);
  state(statements, Key::MloPart, accelerator.partition);
  state(statements, Key::UniqueId, accelerator.uniqueId);
  return statements;
}

Statements statementsOf(const Inventory& node, const PeerLink& link) {
  Statements statements;
  if (link.target) statements.push_back({Key::Target, link.target->str()});
  state(statements, Key::Target, link.oddTarget);
  if (link.technology == LinkTechnology::Hccs) {
    state(statements, Key::Kind, link.variety);
    return statements;
  }
  state(statements, Key::Count, std::optional(link.count));
  if (link.technology == LinkTechnology::C2c) {
    state(statements, Key::Bw, link.megabytes);
  } else {
    stateHex(statements, Key::TClass, std::optional(link.oddClass.value_or(classOfFarEnd(node, link))), 6);
  }
  return statements;
}

Statements statementsOf(const Port& port) {
  Statements statements;
  state(statements, Key::Name, port.name);
  state(statements, Key::Dev, port.libraryNumber);
  state(statements, Key::Speed, port.megabits);
  state(statements, Key::Port, port.number);
  stateHex(statements, Key::Guid, port.guid);
  state(statements, Key::Gdr, port.gpuDirect);
  if (port.isDown()) statements.push_back({Key::State, "down"});
  return statements;
}

Document topologyOf(const Inventory& node, int nodeOfUnplaced) {
  Document document(node.name.value_or(""));
  TopologyWriter(node, document.root()).write(nodeOfUnplaced);
  return document;
}

}  // namespace topo
