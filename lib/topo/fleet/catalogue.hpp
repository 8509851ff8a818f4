#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "topo/fleet/hosts.hpp"
#include "topo/fleet/particulars.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

using Ticket = std::uint32_t;

/// The hosts of a fleet. Those that are equal but for their particulars are one variant, which is kept once
/// and need be judged only once. Several threads may file hosts at once, or read them.
class Catalogue : public HostVisitor {
 public:
  /// Keeps the particulars of that many hosts, and of the others only the GUIDs of each variant's first.
  explicit Catalogue(std::size_t wholeHosts = 0) : wholeHosts_(wholeHosts) {}

  Taken take(const OpenedNode& node) override;
  Taken file(Inventory node);
  /// The same, with the identities of its ports, in the order that those of its variant have.
  Taken fileWithPorts(Inventory node);

  /// The ticket of the first host that was filed of the same variant.
  Ticket variantOf(Ticket host) const { return entries_[host].variant->second; }
  /// What the hosts of its variant have in common, with the GUIDs of a real one.
  Inventory common(Ticket host) const;

  /// Each NVLink domain's `UUID:CLIQUE`, and the number that its hosts are given.
  const std::map<std::string, std::uint32_t>& domains() const { return domains_; }

  // These two are only for hosts whose particulars are kept.
  Inventory whole(Ticket host) const;
  bool haveSameParticulars(Ticket one, Ticket other) const {
    return entries_[one].particulars == entries_[other].particulars;
  }

 private:
  // A fleet's hosts have nearly all their devices and ports in common, so each of those is kept once.
  struct Variant {
    const Inventory* rest;
    const std::vector<const Device*>* devices;
    std::vector<const Port*> ports;

    friend auto operator<=>(const Variant&, const Variant&) = default;
  };
  struct Entry {
    const std::pair<const Variant, Ticket>* variant;
    Particulars particulars;
  };

  std::size_t wholeHosts_;
  std::mutex mutex_;
  std::set<Inventory> rests_;
  std::set<Device> devices_;
  std::set<std::vector<const Device*>> deviceLists_;
  std::set<Port> ports_;
  std::map<Variant, Ticket> variants_;
  std::map<std::string, std::uint32_t> domains_;
  std::deque<Entry> entries_;  ///< by ticket
};

}  // namespace topo
