#pragma once

#include <map>
#include <string>
#include <vector>

#include "topo/fleet/fleet.hpp"
#include "topo/network/groups.hpp"
#include "topo/network/rails.hpp"
#include "topo/network/seating.hpp"
#include "topo/network/tiers.hpp"

namespace topo {

struct NvlinkDomain {
  std::string name;  ///< `UUID:CLIQUE`
  std::vector<std::string> hosts{};
};

/// What the network is.
struct Network {
  /// `fleet` has the inventories, if there are any.
  Network(Wiring cabling, const Fleet& fleet);

  /// `gpu003 mlx5_1 (GPU1)`, and the same without the host.
  std::string nameOf(PlugId id) const;
  std::string portNameOf(PlugId id) const;
  /// `leaf0-1 port 3`, of one that is cabled.
  std::string placeOf(PlugId id) const;
  /// By the first seat that it holds.
  std::string nameOfRail(std::size_t rail) const;
  CableId cableOf(PlugId id) const { return wiring.units[seating[id].adapter].cable; }
  /// A port's name as a finding has it: by its seat if it has one.
  std::string nameOf(const Cable::End& end) const;
  /// Whether it is an adapter on a switch that neither a name nor an inventory gives to a host.
  bool isOfNoHost(UnitId id) const {
    return wiring.isAdapterOnSwitch(id) && wiring.units[id].host.empty() && !seating.plugOf[id];
  }

  /// Switches that should be like each other have the same one. It is their subnet, except that rails with a
  /// subnet each are one fabric, and that a leaf which is cut off belongs with its rail.
  UnitId fabricOf(UnitId id) const { return fabricOfSubnet_.at(tiers.subnetOf(id)); }

  Wiring wiring;
  Seating seating;
  Rails rails;
  Groups groups;
  Tiers tiers;
  std::vector<NvlinkDomain>
      domains;  ///< none unless one has several hosts; in the order of their first hosts
  std::vector<std::string> hostsOutsideDomains;  ///< of those that have inventories
  bool hasInventories;

 private:
  std::map<UnitId, UnitId> fabricOfSubnet_;
};

}  // namespace topo
