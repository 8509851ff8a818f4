#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/network/wiring.hpp"

namespace topo {

/// The switches by their distance from the hosts. Tier 0 is the leaves.
class Tiers {
 public:
  struct Link {
    UnitId to;
    CableId cable;
  };
  /// In Gb/s, of the links whose rates are known.
  struct Capacity {
    double down = 0;
    double up = 0;

    /// Nothing at the top.
    std::optional<double> oversubscription() const {
      return up > 0 && down > 0 ? std::optional(down / up) : std::nullopt;
    }
  };
  struct Tier {
    std::vector<UnitId> switches{};
    Capacity capacity{};
    std::optional<double> worstOversubscription{};
  };

  Tiers() = default;
  explicit Tiers(const Wiring& wiring);

  const std::vector<Tier>& all() const { return tiers_; }
  /// Those that no host's traffic crosses, such as the leaves of empty racks. They are in no tier.
  const std::vector<UnitId>& idle() const { return idle_; }

  // These are of a switch.
  std::optional<std::size_t> tierOf(UnitId id) const { return switches_[indexOf_[id]].tier; }
  /// Switches that cables join have the same one.
  UnitId subnetOf(UnitId id) const { return switches_[indexOf_[id]].subnet; }
  const Capacity& capacityOf(UnitId id) const { return switches_[indexOf_[id]].capacity; }
  /// To other switches, in the order of those.
  const std::vector<Link>& linksOf(UnitId id) const { return switches_[indexOf_[id]].links; }
  std::vector<Link> uplinksOf(UnitId id) const;
  /// Each once, in ascending order.
  std::vector<UnitId> neighboursOf(UnitId id) const;

  /// `leaf` or `leaves`, `spine`, `core`, `tier 4 switch`.
  static std::string nounOf(std::size_t tier, std::size_t count);

 private:
  struct Switch {
    UnitId id;
    std::vector<Link> links{};
    std::size_t adapters = 0;
    std::optional<std::size_t> tier{};
    UnitId subnet = 0;
    Capacity capacity{};
  };

  Switch& at(UnitId id) { return switches_[indexOf_[id]]; }
  std::vector<UnitId> findLeaves();
  std::vector<UnitId> climbFrom(std::vector<UnitId> leaves);
  void dropIfIdle(UnitId id);
  void addUp(const Wiring& wiring);

  std::vector<std::uint32_t> indexOf_;  ///< by unit
  std::vector<Switch> switches_;
  std::vector<Tier> tiers_;
  std::vector<UnitId> idle_;
};

}  // namespace topo
