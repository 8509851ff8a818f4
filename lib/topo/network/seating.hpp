#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"
#include "topo/findings/verdict.hpp"
#include "topo/network/wiring.hpp"

namespace topo {

using HostId = std::uint32_t;

inline constexpr std::size_t kMostSeats = NamedHost::kMostPorts;
using SeatSet = std::bitset<kMostSeats>;

/// A place for a port that all the hosts of a design have.
struct Seat {
  std::string name;
  std::string gpus{};  ///< `GPU3`: those to which it is nearest, if inventories tell
};

struct HostDesign {
  std::vector<Seat> seats{};
  std::vector<HostId> hosts{};
};

/// What one host has in one seat.
struct Plug {
  enum class State : std::uint8_t { Absent, Cabled, Unknown };
  /// What the host's inventory says of the port.
  enum class Condition : std::uint8_t { Unknown, Up, Down, Missing };

  State state = State::Absent;
  Condition condition = Condition::Unknown;
  UnitId adapter = 0;  ///< these two are of one that is cabled
  UnitId leaf = 0;
  std::string name{};  ///< as this host calls it
  std::optional<BusId> busId{};

  bool isCabled() const { return state == State::Cabled; }
  void cable(UnitId port, const Wiring& wiring);
};

struct SeatedHost {
  std::string name;
  std::size_t design = 0;
  std::vector<Plug> plugs{};  ///< by seat
  bool hasInventory = false;
  std::vector<UnitId> spares{};  ///< of a host known only by names: its ports whose names are no seat's

  SeatSet cabledSeats() const;
  /// Each once, in ascending order.
  std::vector<UnitId> leaves() const;
};

struct PlugId {
  HostId host;
  std::size_t seat;

  friend auto operator<=>(const PlugId&, const PlugId&) = default;
};

/// The hosts by design, and which of their ports are alike.
struct Seating {
  /// A design that lacks some seats of another, and too many hosts for that to be a fault.
  struct Likeness {
    std::size_t smaller;
    std::size_t larger;
    std::size_t shared;  ///< how many names they have in common
  };

  std::vector<HostDesign> designs{};
  std::vector<SeatedHost> hosts{};
  std::vector<Likeness> likenesses{};
  std::vector<std::string> unplaced{};  ///< hosts with an inventory, of which no port was found
  std::vector<Gap> gaps{};

  // Derived.
  std::vector<std::vector<HostId>> hostsOn{};   ///< by unit: those that have a seat on a switch, each once
  std::vector<std::optional<PlugId>> plugOf{};  ///< by unit

  /// Puts the hosts in the order of their names. Whoever makes or changes a seating calls it last.
  void derive(const Wiring& wiring);

  const Plug& operator[](PlugId id) const { return hosts[id.host].plugs[id.seat]; }
  const Seat& seatOf(PlugId id) const { return designs[hosts[id.host].design].seats[id.seat]; }
  std::vector<std::string> namesOf(const std::vector<HostId>& ids) const;
};

}  // namespace topo
