#include "topo/detect/nics.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "topo/detect/numbering.hpp"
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

/// The libraries number the RDMA ports on one bus through, counting only those that a job selects. No file
/// can say that for every job, and two ports with one guid and number count as one wire, so the number is
/// left to them.
bool sharesLookupAddress(const NetworkPort& port, const std::map<BusId, std::set<std::string>>& namesOnBus) {
  if (port.kind != PortKind::Rdma || !port.function || port.number != 1) return false;
  const auto found = namesOnBus.find(port.function->id().firstOnBus());
  return found != namesOnBus.end() && found->second.size() + (found->second.contains(port.name) ? 0 : 1) > 1;
}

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
  std::map<BusId, std::set<std::string>> namesOnBus;
  std::set<const NetworkPort*> onRequestOnly;
  for (const auto& port : ports) {
    if (port.isOnRequestOnly()) {
      onRequestOnly.insert(&port);
      continue;
    }
    if (port.kind == PortKind::Rdma && port.function)
      namesOnBus[port.function->id().firstOnBus()].insert(port.name);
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
    if (!sharesLookupAddress(port, namesOnBus)) fill(net, Key::Port, port.number);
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
