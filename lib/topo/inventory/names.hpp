#pragma once

// What the parts of a node are called.

#include "topo/inventory/inventory.hpp"

namespace topo {

/// In messages: `GPU 0000:21:00.0`, with its host and rank if the inventory has several hosts.
std::string describe(const Inventory& node, const Device& device);
/// `0000:13:00.0, 0000:23:00.0 and 2 more`.
std::string listedAddresses(const std::vector<const Device*>& devices, std::size_t most);

/// `port mlx5_0`, likewise with its host.
std::string describe(const Inventory& node, const Port& port);
/// What a device hangs off: a switch, or its NUMA node.
std::string describeParentOf(const Inventory& node, const Device& device);
/// `NUMA node 1`, or `no NUMA node`.
std::string describe(const NumaNode& numaNode);
/// `host 0x2111`.
std::string describeHost(const Inventory& node, std::size_t host);
/// ` of host 0x2111`, or nothing if the inventory has one host.
std::string hostSuffix(const Inventory& node, std::size_t host);

/// In views: `GPU 3`, `NIC`, `switch`.
std::string titleOf(const Device& device);
/// `GPU 3`, or for a GPU in partitions `GPU 8-15`.
std::string physicalTitleOf(const Inventory& node, const Device& device);
/// `GenuineIntel family 6 model 143`, with what is unknown left out.
std::string describe(const CpuModel& cpu);

/// `NVLink`, `XGMI`, `C2C`, `HCCS`.
std::string_view nameOf(LinkTechnology technology);
/// `18 NVLinks`, `1 XGMI link`.
std::string countedLinks(std::int64_t count, LinkTechnology technology);
/// `400 Gb/s` for 400000.
std::string netSpeedText(std::int64_t megabits);
/// `Gen5 x16 (48 GB/s)`, with what is unknown left out.
std::string linkWithBandwidth(const PcieLink& link);

}  // namespace topo
