#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topo/loader/release.hpp"

namespace topo {

enum class DifferenceKind : std::uint8_t {
  Missing,
  Added,
  Moved,
  Driver,
  LinkSpeed,
  LinkWidth,
  CurrentSpeed,
  CurrentWidth,
  GpuLinks,
  GpuModel,
  NicSpeed,
  NicState,
  NicName,
  NicModel,
  Gdr,
  Numa,
  Affinity,
  CpuModel,
  Order
};

/// The stable names, in the order of the enumeration.
std::span<const std::string_view> differenceKindNames();
std::string_view nameOf(DifferenceKind kind);
/// An unknown name is an Error that lists the known ones.
DifferenceKind differenceKindNamed(std::string_view name);

/// One root difference of a host from the reference.
struct Difference {
  DifferenceKind kind;
  std::string subject;  ///< a bus id, net name or NUMA node, as the reference has it if it does
  std::string message;
  std::vector<std::string> consequences{};
  bool isNote = false;  ///< it may mean nothing, and counts only under `--strict`
};

struct Comparison {
  std::vector<Difference> differences;
  bool byStructure = false;  ///< the bus ids did not line up
};

struct DiffOptions {
  bool strict = false;
  std::set<DifferenceKind> ignored{};
  std::optional<Release>
      release{};  ///< whose paths the consequences are told in; by default the reference's own
};

}  // namespace topo
