#pragma once

#include <compare>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "topo/inventory/inventory.hpp"

namespace topo {

/// A line of the tree that the library prints under GRAPH, less what is particular to one host.
struct TreeEntry {
  enum class Kind : std::uint8_t { Cpu, Switch, Gpu, Nic, Net, GpuSwitch, Other };
  enum class Link : std::uint8_t { None, Pci, Nvlink, Xgmi, C2c, Net, Other };

  std::size_t column = 0;
  Link link = Link::None;
  double bandwidth = 0;
  Kind kind = Kind::Other;
  std::uint64_t system = 0;  ///< above 0, another host of an NVLink domain
  std::uint64_t id = 0;
  std::string traits{};  ///< a CPU's numbers, a device's ids, or a net's port and speed

  friend auto operator<=>(const TreeEntry&, const TreeEntry&) = default;
};

using LogTree = std::vector<TreeEntry>;

/// Nothing if the line is none of a tree's, or is damaged.
std::optional<TreeEntry> parseTreeEntry(std::string_view message);

/// Whether it starts at a CPU and has no part twice, as it would where two processes have overwritten each
/// other.
bool isWhole(const LogTree& tree);

/// Every rank of an NVLink domain prints the trees of all of its hosts as one. This gives the part of the
/// host whose ranks have these numbers within the domain, as if it stood alone. `lines` has a number for each
/// entry, and is cut down alike.
LogTree ownPartOf(const LogTree& tree, const std::set<int>& localRanks, std::vector<std::size_t>& lines);

}  // namespace topo
