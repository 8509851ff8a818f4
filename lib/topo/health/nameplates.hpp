#pragma once

#include <string>
#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

/// The nameplates of one host and its devices, small enough to keep for each host of a fleet.
struct HostNameplates {
  struct OfDevice {
    BusId id;
    std::string slot;
    std::string serial;

    friend auto operator<=>(const OfDevice&, const OfDevice&) = default;
  };

  std::string model{};
  std::string serial{};
  std::vector<OfDevice> devices{};  ///< the physical ones of which anything is known

  static HostNameplates of(const Inventory& node);

  /// What is known of the host, and of one of the devices that a finding is about.
  Nameplate plateFor(const Finding& finding, std::optional<BusId> id, const std::string& host) const;
  /// Adds to a finding that may need a repair what its ticket needs.
  void addTo(Finding& finding, const std::string& host) const;

  friend auto operator<=>(const HostNameplates&, const HostNameplates&) = default;
};

}  // namespace topo
