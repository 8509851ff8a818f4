#pragma once

#include "topo/machine/pci_bus.hpp"

namespace topo {

enum class PortKind : std::uint8_t { Rdma, Slingshot, Ethernet };

struct NetworkPort {
  std::string name;
  PortKind kind = PortKind::Ethernet;
  std::optional<int> number{};            ///< from 1 on RDMA adapters; the libraries give sockets 0
  std::optional<PciFunction> function{};  ///< none for USB, paravirtual and software interfaces
  bool isSoftware = false;                ///< loopback, a bridge, a bond, a VLAN, a veth
  bool isDown = false;
  std::optional<std::int64_t> megabits{};
  std::optional<std::uint64_t> guid{};  ///< in the byte order that the libraries print
  std::string linkLayer{};

  /// Whether detection lists it only if it is asked for: a software interface, or a virtual function beside
  /// its parent.
  bool isOnRequestOnly() const { return isSoftware || (function && function->hasVisibleParent()); }
};

/// One entry for each port: RDMA first, then Slingshot, then the interfaces that are neither's IP side.
std::vector<NetworkPort> readNetworkPorts(const Machine& machine);

inline bool hasRdma(const std::vector<NetworkPort>& ports) {
  return !ports.empty() && ports.front().kind == PortKind::Rdma;
}

Answer readAdapterFirmware(const Machine& machine, const std::string& rdmaName);

/// Whether the kernel shows that RDMA adapters can reach that vendor's GPU memory. DMA-BUF is a route that
/// leaves no trace here, so `false` proves nothing.
bool showsGpuDirect(const Machine& machine, std::uint32_t gpuVendor);

}  // namespace topo
