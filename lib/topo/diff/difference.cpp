#include "topo/diff/difference.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "topo/base/error.hpp"

namespace topo {
namespace {

constexpr auto kDifferenceNames = std::to_array<std::string_view>(
    {"missing", "added", "moved", "driver", "link-speed", "link-width", "current-speed", "current-width",
     "gpu-links", "gpu-model", "nic-speed", "nic-state", "nic-name", "nic-model", "gdr", "numa", "affinity",
     "cpu-model", "order"});
static_assert(kDifferenceNames.size() == static_cast<std::size_t>(DifferenceKind::Order) + 1);

}  // namespace

std::span<const std::string_view> differenceKindNames() {
  return kDifferenceNames;
}

std::string_view nameOf(DifferenceKind kind) {
  return kDifferenceNames.at(static_cast<std::size_t>(kind));
}

DifferenceKind differenceKindNamed(std::string_view name) {
  const auto* const found = std::find(kDifferenceNames.begin(), kDifferenceNames.end(), name);
  if (found == kDifferenceNames.end())
    throw Error("unknown kind of difference \"{}\"; the kinds are {}", name,
                fmt::join(kDifferenceNames, ", "));
  return static_cast<DifferenceKind>(found - kDifferenceNames.begin());
}

}  // namespace topo
