#include "topo/network/network_finding.hpp"

#include <algorithm>

namespace topo {

NetworkFinding& NetworkFinding::onHost(const std::string& name) {
  if (!name.empty() && (hosts.empty() || hosts.back() != name)) hosts.push_back(name);
  return *this;
}

NetworkFinding& NetworkFinding::onPlug(PlugId id, const Network& network) {
  const auto& plug = network.seating[id];
  if (plugs.empty()) {
    diagnostic.onPort(plug.busId, plug.name);
  } else if (plug.busId && plug.busId != diagnostic.device && id.host == plugs.front().host &&
             hosts.size() == 1) {
    diagnostic.otherDevices.push_back(*plug.busId);
  }
  plugs.push_back(id);
  if (plug.isCabled()) {
    cables.push_back(network.cableOf(id));
    onSwitch(network.wiring.units[plug.leaf]);
  }
  return onHost(network.seating.hosts[id.host].name);
}

NetworkFinding& NetworkFinding::onSwitch(const Unit& unit) {
  const auto& description = unit.description.empty() ? unit.name : unit.description;
  if (switches.empty()) place = unit.name;
  if (switches.empty() || switches.back() != description) switches.push_back(description);
  return *this;
}

NetworkFinding& NetworkFinding::onCable(CableId id, const Network& network) {
  const auto& cable = network.wiring.cables[id];
  if (const auto& plug = network.seating.plugOf[cable.near.unit]) return onPlug(*plug, network);
  cables.push_back(id);
  for (const auto end : {cable.near.unit, cable.far.unit}) {
    const auto& unit = network.wiring.units[end];
    unit.isSwitch() ? onSwitch(unit) : onHost(unit.host);
  }
  return *this;
}

NetworkFinding& NetworkFinding::blame(UnitId id, const Network& network) {
  faultySwitches.push_back(id);
  return onSwitch(network.wiring.units[id]);
}

}  // namespace topo
