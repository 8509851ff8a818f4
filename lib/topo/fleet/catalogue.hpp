#pragma once

#include <map>
#include <set>
#include <shared_mutex>

#include "topo/fleet/hosts.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

using VariantId = std::uint32_t;

/// The distinct nodes of a fleet, less what is particular to one host but no difference: its name, hashes,
/// GUIDs and counters. It may be used by several threads at once.
class Catalogue : public HostVisitor {
 public:
  Taken take(const OpenedNode& node) override;
  Taken file(Inventory node);

  std::size_t size() const;
  Inventory inventory(VariantId variant) const;

 private:
  mutable std::shared_mutex mutex_;
  // A fleet's hosts have nearly all their devices and ports in common, so each of those is kept once.
  struct Variant {
    const Inventory* rest;
    const std::vector<const Device*>* devices;
    std::vector<const Port*> ports;

    friend auto operator<=>(const Variant&, const Variant&) = default;
  };
  std::set<Inventory> rests_;
  std::set<Device> devices_;
  std::set<std::vector<const Device*>> deviceLists_;
  std::set<Port> ports_;
  std::map<Variant, VariantId> variants_;
  std::vector<const Variant*> byId_;
};

}  // namespace topo
