#include "topo/machine/sysfs/port_evidence.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <set>

namespace topo {
namespace {

constexpr const char* kVerbs = "/sys/class/infiniband_verbs";

/// Nothing if the machine does not show its /dev, as a tree seldom does.
std::optional<std::vector<std::string>> listVerbsNodes(const Machine& machine) {
  if (!machine.ask(Topic::Directory, "/dev/infiniband", Need::Detail) && !machine.exists("/dev/null"))
    return std::nullopt;
  return machine.list("/dev/infiniband", Need::Detail);
}

void markByVerbs(const Machine& machine, std::vector<NetworkPort>& ports) {
  const auto verbs = machine.list(kVerbs);
  // Without a single one, either their module is not loaded or they were not captured.
  if (verbs.empty() && !(machine.exists("/sys/module/ib_core") && machine.exists("/dev/null"))) return;
  const auto nodes = listVerbsNodes(machine);
  const auto hasNode = [&](const std::string& name) {
    return !nodes || std::ranges::count(*nodes, name) > 0;
  };
  std::set<std::string> names;
  for (const auto& port : ports) names.insert(port.name);
  if (names.size() == verbs.size() && std::ranges::all_of(verbs, hasNode)) return;

  std::map<std::string, std::string> verbsOfDevice;
  for (const auto& name : verbs) {
    if (const auto device = machine.value(fmt::format("{}/{}/ibdev", kVerbs, name)))
      verbsOfDevice[*device] = name;
  }
  if (verbsOfDevice.empty() && !verbs.empty()) return;
  std::set<BusId> functionsWithVerbs;
  for (const auto& port : ports) {
    if (port.function && verbsOfDevice.contains(port.name)) functionsWithVerbs.insert(port.function->id());
  }
  for (auto& port : ports) {
    const auto own = verbsOfDevice.find(port.name);
    if (own == verbsOfDevice.end() && port.function && functionsWithVerbs.contains(port.function->id())) {
      port.role = PortRole::Plane;
    } else if (!port.role) {
      port.canBeOpened = own != verbsOfDevice.end() && hasNode(own->second);
    }
  }
}

/// An adapter has two ports at most. In switchdev mode its device has one more for each virtual function that
/// it could have.
void markRepresentorPorts(std::vector<NetworkPort>& ports) {
  std::set<std::string> withRepresentors;
  for (const auto& port : ports) {
    if (port.number > 2 && port.linkLayer == "Ethernet" && port.function) withRepresentors.insert(port.name);
  }
  for (auto& port : ports) {
    if (port.number > 1 && !port.role && withRepresentors.contains(port.name))
      port.role = PortRole::Representor;
  }
}

void markRepresentorInterfaces(const Machine& machine, std::vector<NetworkPort>& ports) {
  std::map<BusId, int> interfacesOfFunction;
  for (const auto& port : ports) {
    if (port.kind == PortKind::Ethernet && port.function) ++interfacesOfFunction[port.function->id()];
  }
  for (auto& port : ports) {
    if (port.kind != PortKind::Ethernet || !port.function || interfacesOfFunction[port.function->id()] < 2)
      continue;
    // The uplink is p0; a representor is pf0vf1 or pf0sf1, with a controller before it on a DPU.
    if (!contains(machine.value("/sys/class/net/" + port.name + "/phys_port_name", Need::Detail).value_or(""),
                  "pf"))
      continue;
    port.role = PortRole::Representor;
    port.isLeftOut = true;
  }
}

std::set<std::string> listBonds(const Machine& machine, const std::vector<std::string>& interfaces) {
  std::set<std::string> bonds;
  for (const auto& name : interfaces) {
    if (name.starts_with("bond") && name != "bonding_masters") bonds.insert(name);
  }
  if (std::ranges::count(interfaces, "bonding_masters") == 0) return bonds;
  const auto masters = machine.value("/sys/class/net/bonding_masters").value_or("");
  for (const auto name : split(masters, " ")) bonds.emplace(name);
  return bonds;
}

/// Members have no address, so sockets use their bond. If the adapter has made one RDMA device of them, that
/// device is the bond.
void joinBond(const Machine& machine, const std::string& bond,
              const std::map<std::string, std::size_t>& ipSides, std::vector<NetworkPort>& ports) {
  const auto interfaceNamed = [&](std::string_view name) {
    const auto found = std::ranges::find_if(
        ports, [&](const NetworkPort& port) { return port.kind == PortKind::Ethernet && port.name == name; });
    return found != ports.end() ? &*found : nullptr;
  };
  const auto names = machine.value("/sys/class/net/" + bond + "/bonding/slaves").value_or("");
  std::vector<Interface> members;
  std::vector<NetworkPort*> plainMembers;
  std::set<std::size_t> rdmaDevices;
  for (const auto name : split(names, " ")) {
    members.push_back(readInterfaceState(machine, std::string(name)));
    if (const auto side = ipSides.find(members.back().name); side != ipSides.end())
      rdmaDevices.insert(side->second);
    if (auto* member = interfaceNamed(name); member != nullptr && member->function)
      plainMembers.push_back(member);
  }
  auto* const whole = rdmaDevices.empty() ? interfaceNamed(bond) : &ports[*rdmaDevices.begin()];
  if (whole == nullptr || plainMembers.empty() || rdmaDevices.size() > 1) return;
  whole->members = std::move(members);
  for (auto* member : plainMembers) {
    member->role = PortRole::BondMember;
    member->isLeftOut = true;
  }
}

}  // namespace

void markRdmaPorts(const Machine& machine, std::vector<NetworkPort>& ports) {
  if (ports.empty()) return;
  for (auto& port : ports) {
    if (port.name.starts_with("smi")) port.role = PortRole::Plane;
  }
  markByVerbs(machine, ports);
  markRepresentorPorts(ports);
  // A process that can open none was given no RDMA at all, which tells nothing of what a job gets.
  const bool opensAny = std::ranges::count(ports, true, &NetworkPort::canBeOpened) > 0;
  for (auto& port : ports) port.isLeftOut = port.role || (opensAny && port.canBeOpened == false);
}

void markInterfaces(const Machine& machine, const std::vector<std::string>& interfaces,
                    const std::map<std::string, std::size_t>& ipSides, std::vector<NetworkPort>& ports) {
  markRepresentorInterfaces(machine, ports);
  for (const auto& bond : listBonds(machine, interfaces)) joinBond(machine, bond, ipSides, ports);
}

bool managesGpuSwitches(const Machine& machine, const NetworkPort& port) {
  if (port.kind != PortKind::Rdma || !port.function || port.function->ids().device != kConnectX7)
    return false;
  if (machine.value("/sys/class/infiniband/" + port.name + "/board_id", Need::Detail) == "MT_0000001121")
    return true;
  // Only root reads the product data, and slowly, so it is asked only of a slot with the four functions.
  auto slot = port.function->path();
  slot.back() = '3';
  if (!machine.exists(slot)) return false;
  slot.back() = '0';
  return contains(machine.ask(Topic::ProductData, slot, Need::None).value_or(""), "SMDL=SW_MNG");
}

}  // namespace topo
