#pragma once

#include "topo/machine/sysfs/pci_bus.hpp"
#include "topo/machine/sysfs/port_role.hpp"

namespace topo {

enum class PortKind : std::uint8_t { Rdma, Slingshot, Ethernet };

struct NetworkPort {
  std::string name;
  PortKind kind = PortKind::Ethernet;
  std::optional<int> number{};            ///< from 1 on RDMA adapters; the libraries give sockets 0
  std::optional<PciFunction> function{};  ///< none for USB, Hyper-V and software interfaces
  bool isSoftware = false;                ///< loopback, a bridge, a bond, a VLAN, a veth
  bool isDown = false;
  bool isSilent = false;  ///< its adapter's firmware does not answer, so it is down too
  std::optional<std::int64_t> megabits{};
  std::optional<std::uint64_t> guid{};  ///< in the byte order that the libraries print
  std::string linkLayer{};
  std::vector<std::string> interfaces{};  ///< of its function, or itself if it is one
  bool awaitsManager = false;      ///< its link is up, and no subnet manager has brought it into the fabric
  std::optional<PortRole> role{};  ///< where the machine shows one that its speed does not tell
  std::optional<bool> canBeOpened{};  ///< whether this process has its verbs device
  std::vector<Interface> members{};   ///< of a bond
  bool isLeftOut = false;             ///< no library is offered it

  /// Whether detection lists it only if it is asked for: a software interface, or a virtual function beside
  /// its parent.
  bool isOnRequestOnly() const {
    return (isSoftware && members.empty()) || (function && function->hasVisibleParent());
  }
};

/// One entry for each port: RDMA first, then Slingshot, then the interfaces that are neither's IP side.
std::vector<NetworkPort> readNetworkPorts(const Machine& machine);

inline bool hasRdma(const std::vector<NetworkPort>& ports) {
  return !ports.empty() && ports.front().kind == PortKind::Rdma;
}

/// The interface that is a port's IP side, if this process sees it.
Answer findInterfaceOf(const Machine& machine, const NetworkPort& port);

Interface readInterfaceState(const Machine& machine, const std::string& name);
Answer readAdapterFirmware(const Machine& machine, const std::string& rdmaName);

/// A GUID as the kernel spells it, as the number that the libraries print.
std::optional<std::uint64_t> guidOf(std::string text);

}  // namespace topo
