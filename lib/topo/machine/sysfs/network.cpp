#include "topo/machine/sysfs/network.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "topo/machine/sysfs/port_evidence.hpp"

namespace topo {
namespace {

/// A port with what its place in sysfs tells: the function that owns it, or that nothing does.
NetworkPort locatePort(const Machine& machine, const std::string& directory, PortKind kind) {
  NetworkPort port{.name = std::string(baseName(directory)), .kind = kind};
  const auto path = machine.realPath(directory).value_or(directory);
  std::string owner(parentPath(parentPath(path)));
  if (path.starts_with("/sys/class/")) owner = machine.realPath(path + "/device").value_or("");
  if (baseName(owner).starts_with("virtio")) owner = parentPath(owner);
  if (const auto id = BusId::parse(baseName(owner))) port.function.emplace(machine, *id, owner);
  const bool isSubfunction = contains(baseName(owner), ".sf.");
  port.isSoftware =
      owner == "/sys/devices/virtual" || isSubfunction || (owner.empty() && kind == PortKind::Ethernet);
  return port;
}

std::optional<std::int64_t> megabitsOf(std::string_view gigabits) {
  const auto rate = leadingNumber(gigabits);
  return rate > 0 ? std::optional<std::int64_t>(std::llround(*rate * 1000)) : std::nullopt;
}

/// Asks a port for a value that comes from its adapter's firmware. Once that has failed, nothing is asked.
Answer askFirmware(const Machine& machine, const std::string& path, NetworkPort& port) {
  if (port.isSilent) return std::nullopt;
  if (auto value = machine.value(path, Need::None)) return value;
  constexpr std::array kSilences{ENOLINK, EIO, ETIMEDOUT, ENXIO, EREMOTEIO, EBUSY, EAGAIN};
  const auto failure = machine.failureOf(path);
  port.isSilent = std::ranges::count(kSilences, failure) > 0;
  // Any other failure is reported as that of any file.
  return failure && !port.isSilent ? machine.value(path) : std::nullopt;
}

void addRdmaPorts(const Machine& machine, std::vector<NetworkPort>& ports) {
  for (const auto& name : machine.list("/sys/class/infiniband")) {
    const auto directory = "/sys/class/infiniband/" + name;
    auto port = locatePort(machine, directory, PortKind::Rdma);
    port.guid = guidOf(askFirmware(machine, directory + "/sys_image_guid", port).value_or(""));
    for (const auto& number : machine.list(directory + "/ports")) {
      const auto files = fmt::format("{}/ports/{}/", directory, number);
      const auto state = askFirmware(machine, files + "state", port);
      port.number = parseInteger(number);
      port.megabits = megabitsOf(askFirmware(machine, files + "rate", port).value_or(""));
      port.linkLayer =
          machine.value(files + "link_layer", port.isSilent ? Need::None : Need::Vital).value_or("");
      port.isDown = port.isSilent || (state && !state->starts_with("4:"));
      port.awaitsManager = state && (state->starts_with("2:") || state->starts_with("3:"));
      ports.push_back(port);
    }
  }
}

std::optional<std::int64_t> readSlingshotSpeed(const Machine& machine, const std::string& device) {
  // Cassini 2 has the first, such as ck400G, and Cassini 1 the second, such as BS_200G.
  for (const char* file : {"/port/0/link/speed", "/port/speed"}) {
    if (const auto token = machine.value(device + file))
      return megabitsOf(token->substr(std::min(token->find_first_of(kDigits), token->size())));
  }
  const auto megabits = machine.number<std::int64_t>(device + "/properties/speed");
  return megabits > 0 ? megabits : std::nullopt;
}

void addSlingshotPorts(const Machine& machine, std::vector<NetworkPort>& ports) {
  for (const auto& name : machine.list("/sys/class/cxi")) {
    const auto directory = "/sys/class/cxi/" + name;
    auto& port = ports.emplace_back(locatePort(machine, directory, PortKind::Slingshot));
    port.linkLayer = "Slingshot";
    port.megabits = readSlingshotSpeed(machine, directory + "/device");
  }
}

void addInterfaces(const Machine& machine, std::vector<NetworkPort>& ports) {
  std::map<BusId, std::size_t> adapters;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (ports[i].function && ports[i].role != PortRole::Plane) adapters.emplace(ports[i].function->id(), i);
  }
  const auto interfaces = machine.list("/sys/class/net");
  std::map<std::string, std::size_t> ipSides;
  for (const auto& name : interfaces) {
    if (name == "bonding_masters") continue;
    const auto directory = "/sys/class/net/" + name;
    auto port = locatePort(machine, directory, PortKind::Ethernet);
    if (const auto adapter = port.function ? adapters.find(port.function->id()) : adapters.end();
        adapter != adapters.end()) {
      auto& same = ports[adapter->second];
      if (same.kind == PortKind::Slingshot) {
        const auto state = readInterfaceState(machine, name);
        same.isDown = state.isUp == false;
        if (!same.megabits) same.megabits = state.megabits;
      }
      for (auto each = adapter->second; each < ports.size() && ports[each].name == same.name; ++each)
        ports[each].interfaces.push_back(name);
      ipSides[name] = adapter->second;
      continue;
    }
    port.number = 0;
    port.interfaces = {name};
    port.linkLayer = "Ethernet";
    const auto state = readInterfaceState(machine, name);
    port.isDown = state.isUp == false;
    port.megabits = state.megabits;
    ports.push_back(std::move(port));
  }
  markInterfaces(machine, interfaces, ipSides, ports);
}

}  // namespace

Interface readInterfaceState(const Machine& machine, const std::string& name) {
  const auto directory = "/sys/class/net/" + name;
  Interface interface { name };
  if (const auto state = machine.value(directory + "/operstate"))
    interface.isUp = state == "up" || state == "unknown";
  // Unknown is -1, which some drivers print unsigned.
  if (const auto speed = machine.number(directory + "/speed", Need::Detail); speed > 0 && speed != 0xffff)
    interface.megabits = *speed;
  return interface;
}

std::vector<NetworkPort> readNetworkPorts(const Machine& machine) {
  std::vector<NetworkPort> ports;
  addRdmaPorts(machine, ports);
  markRdmaPorts(machine, ports);
  addSlingshotPorts(machine, ports);
  addInterfaces(machine, ports);
  return ports;
}

Answer findInterfaceOf(const Machine& machine, const NetworkPort& port) {
  if (port.interfaces.size() == 1 && port.number <= 1) return port.interfaces.front();
  // A function may have several ports, whose interfaces count them from 0, and representors beside them.
  for (const auto& name : port.interfaces) {
    const auto directory = "/sys/class/net/" + name;
    if (machine.number(directory + "/dev_port", Need::Detail).value_or(0) == port.number.value_or(1) - 1 &&
        !contains(machine.value(directory + "/phys_port_name", Need::Detail).value_or(""), "pf"))
      return name;
  }
  return std::nullopt;
}

Answer readAdapterFirmware(const Machine& machine, const std::string& rdmaName) {
  return machine.value("/sys/class/infiniband/" + rdmaName + "/fw_ver", Need::Detail);
}

std::optional<std::uint64_t> guidOf(std::string text) {
  std::erase(text, ':');
  const auto guid = parseInteger<std::uint64_t>(text, 16);
  // The libraries print the adapter's big-endian number without converting it.
  return guid ? std::optional<std::uint64_t>(__builtin_bswap64(*guid)) : std::nullopt;
}

}  // namespace topo
