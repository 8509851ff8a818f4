#include "topo/detect/nics.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "topo/detect/numbering.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/inventory/shared_buses.hpp"
#include "topo/machine/sysfs/network.hpp"

namespace topo {
namespace {

/// The nets that a document came with, each to be claimed by one port of its name.
class ListedNets {
 public:
  explicit ListedNets(pugi::xml_node root) {
    for (const auto net : descendants(root, Tag::Net)) {
      if (const auto name = get(net, Key::Name)) nets_.emplace(*name, net);
    }
  }

  pugi::xml_node claim(const NetworkPort& port) {
    for (auto [each, end] = nets_.equal_range(port.name); each != end; ++each) {
      const auto number = parseInteger(get(each->second, Key::Port).value_or(""));
      if (!number || port.kind != PortKind::Rdma || number == port.number)
        return nets_.extract(each).mapped();
    }
    return {};
  }

 private:
  std::multimap<std::string, pugi::xml_node> nets_;
};

pugi::xml_node makeNet(PciTree& tree, const NetworkPort& port) {
  const auto holder = port.function ? tree.place(*port.function) : tree.firstCpu();
  if (port.function) fill(holder, Key::Class, "0x02");
  auto nic = findOrAppend(holder, Tag::Nic);
  if (port.kind != PortKind::Rdma) return append(nic, Tag::Net);
  // The library merges by name alone, so of an adapter's ports the one that works must come first.
  for (const auto other : nic.children()) {
    if (!port.isDown && get(other, Key::Name) == port.name && get(other, Key::State)) {
      return nic.insert_child_before(nameOf(Tag::Net).data(), other);
    }
  }
  return append(nic, Tag::Net);
}

bool seesGpuDirect(const PciTree& tree, const std::vector<NetworkPort>& ports, Remarks& remarks) {
  const auto& release = tree.release();
  if (!hasRdma(ports) || !hasDeviceOf(tree.bus(), release.gpuVendor)) return false;
  const auto shown = readPeerMemory(tree.machine(), release.gpuVendor);
  if (shown != PeerMemory::None && !release.sees(shown))
    remarks.push_back(fmt::format(
        "{} does not see the peer-memory module, so the nets are written without gdr", release.title));
  return release.sees(shown);
}

void remarkOnClosedPorts(const std::vector<NetworkPort>& ports, Remarks& remarks) {
  std::vector<std::string> names;
  bool areLeftOut = false;
  for (const auto& port : ports) {
    if (port.canBeOpened != false || port.isOnRequestOnly()) continue;
    names.push_back(port.name);
    areLeftOut = port.isLeftOut;
  }
  if (!names.empty())
    remarks.push_back(fmt::format("{} cannot be opened here for want of a node in /dev/infiniband{}",
                                  listed(names), areLeftOut ? "; left out" : ""));
}

/// Says of each NIC without a net why it has none, so that the file does not pass for one of a lost driver.
void markNicsWithoutNets(const PciTree& tree, const std::vector<NetworkPort>& ports) {
  std::map<BusId, const NetworkPort*> leftOut;
  std::set<BusId> withNets;
  std::set<BusId> slotsOfRdmaBonds;
  for (const auto& port : ports) {
    if (port.function && !port.isLeftOut) withNets.insert(port.function->id());
    if (port.function && port.isLeftOut) leftOut.emplace(port.function->id(), &port);
    if (port.function && !port.members.empty()) slotsOfRdmaBonds.insert(port.function->id().firstFunction());
  }
  for (const auto& [id, function] : tree.bus()) {
    const auto pci = function.kind() == DeviceKind::Nic ? tree.find(id) : pugi::xml_node();
    if (!pci || childOf(pci, Tag::Nic) || withNets.contains(id)) continue;
    const auto port = leftOut.find(id);
    const auto availability = port == leftOut.end() ? availabilityOfPortlessNic(tree.machine(), function)
                              : port->second->role == PortRole::BondMember ? Availability::Bonded
                                                                           : Availability::Hidden;
    if (availability == Availability::Bonded && slotsOfRdmaBonds.contains(id.firstFunction())) {
      removeElement(pci);
    } else if (!stateOf(availability).empty()) {
      set(pci, Key::State, stateOf(availability));
    }
  }
}

}  // namespace

void addNics(PciTree& tree, const std::optional<NicSelection>& selection, bool everything, Remarks& remarks) {
  const auto ports = readNetworkPorts(tree.machine());
  const bool gpuDirect = seesGpuDirect(tree, ports, remarks);
  SharedBuses buses;
  std::set<const NetworkPort*> onRequestOnly;
  for (const auto& port : ports) {
    if (port.isOnRequestOnly()) {
      onRequestOnly.insert(&port);
      continue;
    }
    if (port.kind == PortKind::Rdma && port.function && !port.isLeftOut)
      buses.addAdapter(port.function->id(), port.name);
  }
  ListedNets listedNets(tree.root());
  Numbering devs(tree.root(), Tag::Net, Key::Dev);
  for (const auto& port : ports) {
    const NicSelection::Candidate candidate{
        port.name, port.number, port.function ? std::optional(port.function->id()) : std::nullopt};
    auto net = listedNets.claim(port);
    if (port.isLeftOut && !net) continue;
    const bool isWanted =
        !onRequestOnly.contains(&port) || net || (selection && selection->asksFor(candidate));
    if (!isWanted && !everything) continue;
    if (!net) net = makeNet(tree, port);

    fill(net, Key::Name, port.name);
    if (!port.function || !buses.leaveNumberToLibrary(port.function->id(), port.name, port.number))
      fill(net, Key::Port, port.number);
    if (port.isSilent)
      remarks.push_back(fmt::format("port {} does not answer, and is taken to be down", port.name));
    if (port.isDown) {
      // Nothing more: the library would keep a stale speed after the repair.
      if (get(net, Key::Dev) || get(net, Key::Speed)) {
        remarks.push_back(fmt::format("port {} is down; the file's values for it stay", port.name));
      } else {
        set(net, Key::State, "down");
      }
      continue;
    }
    // The state is topo's own record of a moment, not something that the file asks of the library.
    unset(net, Key::State);
    if (isWanted && (!selection || selection->keeps(candidate))) devs.give(net, 0);
    fill(net, Key::Speed, port.megabits);
    if (port.guid) fill(net, Key::Guid, fmt::format("{:#x}", *port.guid));
    if (gpuDirect && port.kind == PortKind::Rdma && port.function) fill(net, Key::Gdr, 1);
  }
  markNicsWithoutNets(tree, ports);
  remarkOnClosedPorts(ports, remarks);
}

}  // namespace topo
