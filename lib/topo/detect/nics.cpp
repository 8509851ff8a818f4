#include "topo/detect/nics.hpp"

#include <algorithm>
#include <set>

#include "topo/detect/numbering.hpp"
#include "topo/inventory/shared_buses.hpp"
#include "topo/machine/network.hpp"

namespace topo {
namespace {

/// The nets that a document came with, each to be claimed by one port of its name.
class ListedNets {
 public:
  explicit ListedNets(pugi::xml_node root) : nets_(descendants(root, Tag::Net)) {}

  pugi::xml_node claim(const NetworkPort& port) {
    auto found = std::find_if(nets_.begin(), nets_.end(), [&](pugi::xml_node net) {
      const auto number = parseInteger(get(net, Key::Port).value_or(""));
      return get(net, Key::Name) == port.name &&
             (!number || port.kind != PortKind::Rdma || number == port.number);
    });
    if (found == nets_.end()) return {};
    const auto net = *found;
    nets_.erase(found);
    return net;
  }

 private:
  std::vector<pugi::xml_node> nets_;
};

pugi::xml_node makeNet(PciTree& tree, const NetworkPort& port) {
  const auto holder = port.function ? tree.place(*port.function) : tree.firstCpu();
  if (port.function) fill(holder, Key::Class, "0x02");
  auto nic = findOrAppend(holder, Tag::Nic);
  // The library merges by name alone, so of an adapter's ports the one that works must come first.
  for (const auto other : nic.children()) {
    if (!port.isDown && get(other, Key::Name) == port.name && get(other, Key::State)) {
      return nic.insert_child_before(nameOf(Tag::Net).data(), other);
    }
  }
  return append(nic, Tag::Net);
}

}  // namespace

void addNics(PciTree& tree, const std::optional<NicSelection>& selection, bool everything, Remarks& remarks) {
  const auto ports = readNetworkPorts(tree.machine());
  const auto vendor = tree.release().gpuVendor;
  const bool gpuDirect =
      hasRdma(ports) && hasDeviceOf(tree.bus(), vendor) && showsGpuDirect(tree.machine(), vendor);
  SharedBuses buses;
  std::set<const NetworkPort*> onRequestOnly;
  for (const auto& port : ports) {
    if (port.isOnRequestOnly()) {
      onRequestOnly.insert(&port);
      continue;
    }
    if (port.kind == PortKind::Rdma && port.function) buses.addAdapter(port.function->id(), port.name);
  }
  ListedNets listedNets(tree.root());
  Numbering devs(tree.root(), Tag::Net, Key::Dev);
  for (const auto& port : ports) {
    const NicSelection::Candidate candidate{
        port.name, port.number, port.function ? std::optional(port.function->id()) : std::nullopt};
    auto net = listedNets.claim(port);
    const bool isWanted =
        !onRequestOnly.contains(&port) || net || (selection && selection->asksFor(candidate));
    if (!isWanted && !everything) continue;
    if (!net) net = makeNet(tree, port);

    fill(net, Key::Name, port.name);
    if (!port.function || !buses.leaveNumberToLibrary(port.function->id(), port.name, port.number))
      fill(net, Key::Port, port.number);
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
}

}  // namespace topo
