#include "topo/loader/plugin_nets.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace topo {
namespace {

constexpr std::uint32_t kAmazonVendor = 0x1d0f;

/// The InfiniBand plugin zeroes an adapter's function number, and by default its device number too. Amazon's
/// adapters have a plugin of their own.
std::optional<BusId> lookupAddressOf(const Inventory& node, const Port& port, const Settings& settings) {
  const auto id = node.busIdOf(port);
  if (!id || !port.isRdma() || node.deviceOf(port)->ids.vendor == kAmazonVendor) return id;
  return settings.mergesVirtualFunctions ? id->firstOnBus() : id->firstFunction();
}

std::vector<const Port*> portsOfJob(const Inventory& machine, const Settings& settings) {
  std::vector<const Port*> rdma;
  std::vector<const Port*> sockets;
  for (const auto& port : machine.ports) {
    if (!port.name || port.isDown()) continue;
    if (port.isRdma() ? settings.allowsRdmaPort(*port.name, port.number) : !port.isOnRequestOnly)
      (port.isRdma() ? rdma : sockets).push_back(&port);
  }
  auto ports = rdma.empty() ? sockets : rdma;
  std::ranges::stable_sort(ports, {},
                           [](const Port* port) { return port->libraryNumber.value_or(INT64_MAX); });
  return ports;
}

std::vector<PluginNet> listPluginNets(const Inventory& machine, const Release& release, bool joinsPairs) {
  std::vector<PluginNet> nets;
  std::map<std::optional<BusId>, std::int64_t> portsAt;
  std::set<std::string> names;
  for (const auto* port : portsOfJob(machine, release.settings)) {
    const auto adapter = lookupAddressOf(machine, *port, release.settings);
    const auto address = release.zeroesNicAddress ? adapter : machine.busIdOf(*port);
    const auto number = port->isRdma() ? port->number.value_or(1) + (adapter ? portsAt[adapter]++ : 0) : 0;
    const auto isOtherPortOfAdapter = [&](const PluginNet& net) {
      return net.name == net.port->name && net.address == address && port->guid &&
             net.port->guid == port->guid && net.port->linkLayer == port->linkLayer;
    };
    const auto twin =
        joinsPairs && port->isRdma() ? std::ranges::find_if(nets, isOtherPortOfAdapter) : nets.end();
    if (twin != nets.end()) {
      names.erase(twin->name);
      twin->name += '+' + *port->name;
      if (twin->megabits && port->megabits) *twin->megabits += *port->megabits;
    } else if (names.insert(*port->name).second) {
      // The library merges by name, so of the ports that share one it has a single net.
      nets.push_back({*port->name, port, address, number, port->megabits});
    }
  }
  return nets;
}

}  // namespace

std::vector<PluginNet> pluginNetsOf(const Inventory& machine, const Release& release) {
  const bool mayJoin = release.joinsPortsByName && release.settings.mergesPorts;
  auto nets = listPluginNets(machine, release, mayJoin);
  const auto isLone = [](const PluginNet& net) { return net.name == net.port->name; };
  const bool needsUniformity = release.search.fusion.kind == PortFusion::Kind::PairsIfUniform;
  return mayJoin && needsUniformity && std::ranges::any_of(nets, isLone)
             ? listPluginNets(machine, release, false)
             : nets;
}

bool selectsNoRdmaPort(const Inventory& machine, const Settings& settings) {
  const auto isRdma = [](const Port& port) { return port.isRdma() && !port.isDown(); };
  return settings.rdmaPorts && !settings.disablesRdma && std::ranges::any_of(machine.ports, isRdma) &&
         std::ranges::none_of(portsOfJob(machine, settings), &Port::isRdma);
}

bool isFoundOnlyByName(const Inventory& node, const Port& port, const Settings& settings) {
  const auto address = lookupAddressOf(node, port, settings);
  return port.name && address && !address->isInSlotOf(*node.busIdOf(port));
}

}  // namespace topo
