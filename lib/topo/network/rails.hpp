#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "topo/network/seating.hpp"

namespace topo {

/// Which seats belong on which leaves, by the habit of the hosts of each design.
class Rails {
 public:
  Rails() = default;
  explicit Rails(const Seating& seating);

  /// How many a design has; 0 unless four fifths of its ports keep to them.
  std::size_t countOf(std::size_t design) const { return counts_[design]; }
  /// Whether most of its ports keep to rails, but too few to judge the others by.
  bool arePartlyFollowed(std::size_t design) const { return partlyFollowed_.contains(design); }
  /// The seats of a design that belong on a leaf. Null if the design has no rails, or the leaf no habit.
  const SeatSet* seatsOn(UnitId leaf, std::size_t design) const;
  /// Rails are numbered from 0. Those of two designs that share a leaf are one.
  std::optional<std::size_t> numberOf(std::size_t design, std::size_t seat) const {
    return numbers_[design][seat];
  }
  std::optional<std::size_t> numberOn(UnitId leaf) const;

  bool belongsOn(UnitId leaf, std::size_t design, std::size_t seat) const;
  /// Whether the leaf's rail lacks the seat, and a rail that has nothing in common with that one holds it.
  bool isOffRail(UnitId leaf, std::size_t design, std::size_t seat) const;

 private:
  void keepIfFollowed(const Seating& seating, std::size_t design, const std::map<UnitId, SeatSet>& railOn);
  void number(const Seating& seating);

  std::map<std::pair<UnitId, std::size_t>, SeatSet> seatsOn_;  ///< by leaf and design
  std::vector<std::vector<SeatSet>> distinct_;                 ///< by design
  std::vector<std::vector<std::optional<std::size_t>>> numbers_;
  std::vector<std::size_t> counts_;
  std::set<std::size_t> partlyFollowed_;
};

/// The kernel numbers adapters as it finds them, so one that leaves the bus renames those after it. This
/// seats the ports of such hosts where the rails show that they are, and returns whether it has changed any.
bool reseatRenumberedHosts(Seating& seating, const Rails& rails, const Wiring& wiring);

}  // namespace topo
