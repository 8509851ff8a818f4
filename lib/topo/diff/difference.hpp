#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "topo/fabric/paths.hpp"
#include "topo/findings/difference_kind.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/inventory/wear.hpp"
#include "topo/loader/release_choice.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

/// Something in a node that a difference concerns or mentions.
struct Part {
  enum class Kind : std::uint8_t { Node, NumaNode, Device, Port, GpuSwitch, Cpu };

  Kind kind = Kind::Node;
  DeviceKind deviceKind = DeviceKind::Other;
  std::size_t host = 0;
  std::string id{};  ///< a bus id, a port's label or a NUMA node's number

  // For the wording alone.
  std::string name{};   ///< `NIC 0000:14:00.0`
  std::string ports{};  ///< `mlx5_0 and mlx5_1`

  auto identity() const { return std::tie(host, id, kind, deviceKind); }
  friend bool operator==(const Part& a, const Part& b) { return a.identity() == b.identity(); }
  friend auto operator<=>(const Part& a, const Part& b) { return a.identity() <=> b.identity(); }
};
using Parts = std::vector<Part>;

/// Where a device is. Only what differs between the hosts is stated.
struct Place {
  std::optional<std::string> address{};
  std::optional<Part> under{};
  std::optional<std::int64_t> numaNode{};  ///< -1 for none

  friend auto operator<=>(const Place&, const Place&) = default;
};

/// An accelerator's links to those far ends at which the hosts differ.
struct LinkCounts {
  LinkTechnology technology;
  std::vector<std::pair<Part, std::int64_t>> byFarEnd{};

  friend auto operator<=>(const LinkCounts&, const LinkCounts&) = default;
};

/// The traits in which two models differ, by the inventory's names for them.
using ModelTraits = std::map<std::string, std::string>;

/// One side of a difference. Its kind decides which of these it is, and nothing stands for absence.
using Compared = std::variant<std::monostate, bool, std::int64_t, std::string, PcieLink, CpuSet, CpuModel,
                              Parts, std::vector<std::int64_t>, Place, LinkCounts, ModelTraits, Wear>;

// What follows from a difference.
struct NearestNicChanged {
  std::string accelerator;
  Path before;
  Path after;
};
struct PortRenamed {
  std::string before;
  std::string after;
};
struct IsBeside {
  std::string accelerator;
};
struct GpuMayBeIdle {};
using Consequence = std::variant<NearestNicChanged, PortRenamed, IsBeside, GpuMayBeIdle>;

/// How a host stands beside its reference in one respect.
enum class Direction : std::uint8_t {
  Other,
  Worse,
  Better,
  Newer,  ///< a later release of some software, which is no fault and no standard for the others
};

/// One root difference of a host from the reference. diff/wording makes words of it.
struct Difference {
  DifferenceKind kind;
  Part subject;  ///< as the host has it, unless it is missing or has moved
  std::optional<BusId> device{};
  Compared before{};
  Compared after{};
  Parts behind{};  ///< the devices behind a switch that has changed its NUMA node
  Parts alike{};   ///< the other devices that differ in the same way
  std::vector<Consequence> consequences{};
  bool isNote = false;  ///< it may mean nothing, and counts only under `--strict`

  Direction direction = Direction::Other;
  bool isMinor = false;  ///< no job's bandwidth depends on what it is about

  /// Whether someone should look at the host for it.
  bool needsWork() const {
    return direction == Direction::Worse ||
           (direction == Direction::Other && kind != DifferenceKind::Replaced);
  }
  bool isOfAccelerator() const;

  auto identity() const { return std::tie(kind, subject, before, after, alike); }
  friend bool operator==(const Difference& a, const Difference& b) { return a.identity() == b.identity(); }
  friend bool operator<(const Difference& a, const Difference& b) { return a.identity() < b.identity(); }
};

struct Comparison {
  std::vector<Difference> differences;
  bool byStructure = false;  ///< the bus ids did not line up
};

struct DiffOptions {
  /// What the two nodes are to each other, which decides whether their ids and counts may differ.
  enum class Relation : std::uint8_t {
    Peers,     ///< hosts of a fleet
    Pair,      ///< the same host, unless they have different names
    SameHost,  ///< on two days
  };

  bool strict = false;
  std::set<DifferenceKind> ignored{};
  Selection selection{};    ///< the GPUs and NICs whose differences count
  ReleaseChoice release{};  ///< whose paths the consequences are told in; by default the reference's own
  bool findsCosts = true;
  bool heedsGaps = true;  ///< what could not be read on a host leaves it undecided
  Relation relation = Relation::Peers;
};

inline void dropNotes(std::vector<Difference>& differences) {
  std::erase_if(differences, [](const Difference& difference) { return difference.isNote; });
}

}  // namespace topo
