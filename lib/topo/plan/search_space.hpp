#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "topo/fabric/link_loads.hpp"

namespace topo {

/// A GPU's or a net's place among those of a search.
using Slot = std::uint16_t;
inline constexpr std::size_t kMostGpusOfSearch = 128;
inline constexpr std::size_t kMostNetsOfSearch = 255;
using GpuSet = std::bitset<kMostGpusOfSearch>;

/// Whether a job has GPUs beyond those of this search, so that its channels pass through nets.
enum class SearchMode : std::uint8_t { Local, Network };

/// How often a route pays each share of a transfer on one link.
using Tariff = std::array<int, 3>;

/// A path, as the search pays for it.
struct Route {
  struct Toll {
    std::uint32_t link;  ///< among the search's, as is the tariff
    std::uint32_t tariff;
    std::uint64_t weight;  ///< a random number for the link, to sum the loads of all up in one word
  };

  PathType type = PathType::Dis;  ///< by its rank in the release, as are the limits of a search
  int hops = 0;
  double bandwidth = 0;
  std::vector<Toll> tolls{};  ///< one for each link, the narrowest first
};

/// Nets in the order in which they are tried. A stricter limit on the type of path cuts the list short.
struct NetList {
  std::vector<Slot> nets{};
  std::array<std::size_t, static_cast<std::size_t>(PathType::Dis) + 1> sizeAtLimit{};

  std::span<const Slot> upTo(PathType limit) const {
    return {nets.data(), sizeAtLimit[static_cast<std::size_t>(limit)]};
  }
};

/// The types of path that a search meets.
struct TypesPresent {
  std::set<PathType> betweenGpus;
  std::set<PathType> toNets;
  std::set<PathType> withinHost;  ///< to and from the GPU switch too
  std::set<PathType> withNets;    ///< in either direction
};

/// All that the search looks up while it runs, worked out once and held in arrays.
struct SearchSpace {
  struct Gpu {
    NodeId node;
    std::vector<Route> toGpus{};
    std::vector<Route> toNets{};
    Route toSwitch{};
    Route fromSwitch{};
    std::optional<std::array<std::uint32_t, 2>> pciLink{};  ///< both directions
    NetList exits{};
    /// The GPUs that it reaches: the widest path first, then the shortest, then the next in cyclic order.
    std::vector<Slot> neighbours{};
    GpuSet reached{};                ///< the same as a set
    std::vector<GpuSet> asNearAs{};  ///< by GPU: those whose path is as wide and as long
  };

  struct Net {
    NodeId node;
    double bandwidth;
    std::vector<Route> toGpus{};
    std::optional<Slot> owner{};
    std::vector<Slot> nearestGpus{};
    std::vector<Slot> samePort{};          ///< the nets with its `guid` and `port`, itself too
    std::vector<bool> mayExitUncrossed{};  ///< by net, for a channel that has entered by this one
    std::vector<bool> mayExitCrossed{};
  };

  /// The policy, which has no more GPUs and nets than a search takes, must outlive it.
  SearchSpace(const Policy& given, SearchMode givenMode);

  const Release& release() const { return policy.paths().release(); }
  const SearchRules& rules() const { return release().search; }
  const Fabric& fabric() const { return policy.paths().fabric(); }
  bool usesNetwork() const { return mode == SearchMode::Network; }
  /// Whether nets shape the search. In RCCL they do whenever they are there, even if they carry nothing.
  bool heedsNets() const { return rules().dropsNetsWithinHost ? !nets.empty() : usesNetwork(); }

  const Policy& policy;
  SearchMode mode;
  int sm = 0;  ///< the lowest on the host
  bool hasGpuSwitch = false;
  std::vector<Gpu> gpus{};
  std::vector<Net> nets{};
  NetList entries{};
  TypesPresent types{};
  std::vector<double> linkBandwidths{};
  std::vector<Tariff> tariffs{};
};

}  // namespace topo
