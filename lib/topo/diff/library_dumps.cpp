#include "topo/diff/library_dumps.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/edits.hpp"

namespace topo {
namespace {

void splitJoinedPorts(Inventory& dump) {
  std::vector<Port> ports;
  std::set<std::optional<std::string>> members;
  for (const auto& listed : dump.ports) {
    const auto names = listed.name ? split(*listed.name, "+") : std::vector<std::string_view>();
    if (names.size() < 2) {
      ports.push_back(listed);
      continue;
    }
    for (const auto name : names) {
      auto& port = ports.emplace_back(listed);
      port.name = name;
      port.wasJoined = true;
      if (port.megabits) *port.megabits /= std::ssize(names);
      members.insert(port.name);
    }
  }
  // NCCL 2.22 leaves the nets of a file that it was given beside the joined one.
  std::erase_if(ports, [&](const Port& port) { return !port.wasJoined && members.contains(port.name); });
  dump.ports = std::move(ports);
  dump.derive();
}

/// Moves each port that the library has listed under another function to where `other` has it.
void unfoldFunctions(Inventory& dump, const Inventory& other) {
  std::map<std::string_view, const Device*> homes;
  for (const auto& port : other.ports) {
    if (port.name && other.busIdOf(port)) homes.emplace(*port.name, other.deviceOf(port));
  }
  std::set<BusId> vacated;
  // From the last, so that the functions end up in their order.
  for (auto index = dump.ports.size(); index-- > 0;) {
    const auto listedAt = dump.busIdOf(dump.ports[index]);
    const auto found = homes.find(dump.ports[index].name.value_or(""));
    if (!listedAt || found == homes.end()) continue;
    const auto& home = *found->second;
    if (home.id == listedAt || (listedAt != home.id->firstFunction() && listedAt != home.id->firstOnBus()))
      continue;
    // Of a function in another slot, the dump has described a stranger.
    auto function =
        listedAt->isInSlotOf(*home.id) ? *dump.deviceOf(dump.ports[index]) : Device{.kind = DeviceKind::Nic};
    function.address = home.address;
    const auto* made = dump.deviceAt(home.id);
    dump.ports[index].device =
        made != nullptr ? made->index : insertBeside(dump, *dump.ports[index].device, function);
    vacated.insert(*listedAt);
  }
  dump.derive();
  removeDevices(dump, [&](const Device& device) {
    return device.id && vacated.contains(*device.id) && device.ports.empty();
  });
}

constexpr std::uint32_t kVirtioVendor = 0x1af4;

/// A virtio interface belongs to a device below its PCI function, so the library lists it without one.
void detachVirtioPorts(Inventory& node, const Inventory& dump) {
  for (auto& port : node.ports) {
    const auto isListedLoose = [&](const Port& listed) { return !listed.device && listed.name == port.name; };
    if (port.device && node.deviceOf(port)->ids.vendor == kVirtioVendor &&
        std::ranges::any_of(dump.ports, isListedLoose))
      port.device.reset();
  }
  node.derive();
}

/// On a machine of one NUMA node the kernel may give no device a node, and the library then calls it -1.
void nameOnlyNode(Inventory& dump, const Inventory& other) {
  if (dump.numaNodes.size() == 1 && other.numaNodes.size() == 1 && !dump.numaNodes.front().number)
    dump.numaNodes.front().number = other.numaNodes.front().number;
}

/// The library numbers the ports of an adapter through, so only those that share a name are told by number.
void forgetPortNumbers(Inventory& node) {
  std::map<std::optional<std::string>, int> namesakes;
  for (const auto& port : node.ports) ++namesakes[port.name];
  for (auto& port : node.ports) {
    if (port.isRdma() && namesakes[port.name] == 1) port.number.reset();
  }
}

/// A job uses no port that is down, and no sockets if it has RDMA.
void dropWhatNoJobLists(Inventory& node, const Inventory& dump) {
  const bool usesRdma = std::ranges::any_of(dump.ports, &Port::isRdma);
  std::set<std::optional<std::string>> listedNames;
  for (const auto& port : dump.ports) listedNames.insert(port.name);
  removePorts(node, [&](const Port& port) {
    const bool isPassedOver = port.isDown() || (!port.isRdma() && (usesRdma || !carriesJobs(port.role)));
    return isPassedOver && !listedNames.contains(port.name);
  });
  removeDevices(node, [&](const Device& device) {
    const bool isIdle =
        device.kind == DeviceKind::Other || (device.kind == DeviceKind::Nic && device.ports.empty());
    return isIdle && dump.deviceAt(device.id) == nullptr;
  });
}

}  // namespace

void setAsideHabitsOfDumps(Inventory& one, Inventory& other) {
  for (auto* node : {&one, &other}) {
    if (node->isLibrarysDump()) splitJoinedPorts(*node);
  }
  for (const auto& [dump, node] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    if (!dump->isLibrarysDump()) continue;
    unfoldFunctions(*dump, *node);
    nameOnlyNode(*dump, *node);
    if (node->isLibrarysDump() || node->isTemplate()) continue;
    detachVirtioPorts(*node, *dump);
    dropWhatNoJobLists(*node, *dump);
  }
  forgetPortNumbers(one);
  forgetPortNumbers(other);
}

}  // namespace topo
