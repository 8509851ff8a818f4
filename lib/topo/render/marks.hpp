#pragma once

#include <map>

#include <set>
#include "topo/inventory/peer_links.hpp"
#include "topo/inventory/slow_links.hpp"

namespace topo {

/// A few words on a part of a node, and whether they tell of a fault.
struct Caption {
  std::string text;
  bool isFault = false;
};

/// What the tree, the matrix and the pictures say of links and ports, so that they mark the same ones as
/// `check` finds.
class Marks {
 public:
  using DevicePair = std::pair<const Device*, const Device*>;

  explicit Marks(const Inventory& node);

  /// `Gen5 x16`, `Gen5 x4 (narrow)`, `Gen5 x16, now Gen5 x8 (48, now 24 GB/s)`.
  Caption pcieLink(const Device& device) const;
  /// `400 Gb/s`, `200 Gb/s (slow)`, `down`, `speed unknown`.
  Caption port(const Port& port) const;
  /// `7 XGMI links to 7 peers`, `16 NVLinks to NVSwitch (2 missing)`, or nothing.
  Caption peerLinks(const Device& device) const;

  /// The pairs of physical accelerators that should be linked, and are not.
  const std::vector<DevicePair>& missingLinks() const { return missingLinks_; }
  bool isShortOfLinks(const Device& device) const { return shortfalls_.contains(device.physical); }
  /// Every fault, a sentence each.
  std::vector<std::string> sentences() const;

 private:
  const Inventory& node_;
  bool isTemplate_;
  std::multimap<std::size_t, SlowLink> slowLinks_;
  std::set<std::size_t> slowPorts_;
  std::map<std::size_t, LinkShortfall> shortfalls_;  ///< by physical device
  std::vector<DevicePair> missingLinks_;
};

}  // namespace topo
