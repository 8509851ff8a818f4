#include "topo/diff/difference.hpp"

#include <algorithm>
#include <array>

#include "topo/base/error.hpp"

namespace topo {
namespace {

struct KindInfo {
  std::string_view name;
  bool changesPaths = false;
};

/// In the order of the enumeration.
constexpr auto kKinds = std::to_array<KindInfo>({
    {"missing", true},    {"added", true},     {"moved", true},   {"driver", true}, {"link-speed", true},
    {"link-width", true}, {"current-speed"},   {"current-width"}, {"gpu-links"},    {"gpu-model"},
    {"nic-speed", true},  {"nic-state", true}, {"nic-name"},      {"nic-model"},    {"gdr"},
    {"numa", true},       {"affinity"},        {"cpu-model"},     {"order"},
});
static_assert(kKinds.size() == static_cast<std::size_t>(DifferenceKind::Order) + 1);

}  // namespace

std::string_view nameOf(DifferenceKind kind) {
  return kKinds.at(static_cast<std::size_t>(kind)).name;
}

bool changesPaths(DifferenceKind kind) {
  return kKinds.at(static_cast<std::size_t>(kind)).changesPaths;
}

std::vector<std::string_view> differenceKindNames() {
  std::vector<std::string_view> names;
  names.reserve(kKinds.size());
  for (const auto& info : kKinds) names.push_back(info.name);
  return names;
}

DifferenceKind differenceKindNamed(std::string_view name) {
  const auto found = std::ranges::find(kKinds, name, &KindInfo::name);
  if (found != kKinds.end()) return static_cast<DifferenceKind>(found - kKinds.begin());
  throw Error("unknown kind of difference \"{}\"; the kinds are {}", name,
              fmt::join(differenceKindNames(), ", "));
}

}  // namespace topo
