#pragma once

// How many NVLink, XGMI, HCCS and C2C links a device has, and whether that is too few.

#include <map>

#include "topo/inventory/inventory.hpp"

namespace topo {

/// A link from an accelerator to itself, or to another partition of the same one, leads nowhere.
bool staysInDevice(const Inventory& node, const Device& device, const PeerLink& link);

/// An accelerator's links, added up by where they lead.
struct LinkTally {
  std::optional<LinkTechnology> technology{};  ///< of the links that are not C2C
  std::int64_t toPeers = 0;
  std::int64_t toSwitch = 0;
  std::int64_t toCpu = 0;  ///< NVLinks, as on POWER
  std::int64_t c2c = 0;

  std::int64_t total() const { return toPeers + toSwitch + toCpu; }
};

/// Partitions repeat their GPU's links and list each other, so only links between physical devices count.
LinkTally tallyLinks(const Inventory& node, const Device& device);

/// The links from a physical accelerator to each other one, by that one's index. Partitions repeat their
/// GPU's links, so those count once.
std::map<std::size_t, std::int64_t> linksToPhysicalPeers(const Inventory& node, const Device& device);

/// The links that carry traffic from one accelerator to another: those between them, or else the fewer that
/// either has to a switch.
std::int64_t linksBetween(const Inventory& node, const Device& from, const Device& to);

/// MB/s of the slowest of its links whose rate is known.
std::optional<std::int64_t> slowestLinkRate(const Device& device);

/// An accelerator with fewer links than others of its model have.
struct LinkShortfall {
  const Device* device;
  LinkTechnology technology;
  std::int64_t links;
  std::int64_t usual;
};

std::vector<LinkShortfall> findLinkShortfalls(const Inventory& node);
std::string describe(const Inventory& node, const LinkShortfall& shortfall);

/// The links that those accelerators lack, on a board where each should be linked to every other.
std::vector<std::pair<const Device*, const Device*>> findMissingLinks(
    const Inventory& node, const std::vector<LinkShortfall>& shortfalls);

/// The NVLink domain of most of a node's GPUs.
std::optional<std::string> mainCliqueOf(const Inventory& node);

}  // namespace topo
