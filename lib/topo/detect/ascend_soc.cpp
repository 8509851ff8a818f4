#include "topo/detect/ascend_soc.hpp"

#include <algorithm>
#include <array>

namespace topo {
namespace {

constexpr std::string_view kSocPrefix = "Ascend";

struct SocFamily {
  CoreCounts cores;
  std::string_view names;  ///< without the prefix, separated by spaces
};

constexpr auto kSimulatedSocs = std::to_array<SocFamily>({
    {{24, 48}, "910B1 910B2 910B2C 910_9381 910_9382 910_9391 910_9392"},
    {{20, 40}, "910B3 910B4 910B4-1 910_9362 910_9372"},
    {{8, 16}, "950DT_950x 950DT_950y 950PR_950z"},
    {{28, 56},
     "950DT_9571 950DT_9572 950DT_9573 950DT_9574 950DT_9575 950DT_9576 950DT_9577 950DT_9578 950PR_9579 "
     "950PR_957b 950PR_957c 950PR_957d"},
    {{32, 64},
     "950DT_9581 950DT_9582 950DT_9583 950DT_9584 950DT_9585 950DT_9586 950DT_9587 950DT_9588 950PR_9589 "
     "950PR_958b"},
    {{36, 72}, "950DT_9591 950DT_9592 950DT_9595 950DT_9596 950DT_95A1 950DT_95A2 950PR_9599"},
});

/// Where CANN's platform files say more than the simulator, or for the 950PR_950z something else.
constexpr auto kPlatformSocs = std::to_array<SocFamily>({
    {{4, 8}, "950PR_950z"},
    {{20, 40}, "910_9363"},
    {{32, 0}, "910A 910ProA 910PremiumA"},
    {{30, 0}, "910B 910ProB"},
    {{10, 8}, "310P1"},
    {{8, 7}, "310P3 310P5 310P7"},
    {{1, 1}, "310B1 310B2 310B3 310B4"},
});

std::optional<CoreCounts> lookUpSoc(std::span<const SocFamily> families, std::string_view soc) {
  if (soc.starts_with(kSocPrefix)) soc.remove_prefix(kSocPrefix.size());
  for (const auto& family : families) {
    const auto names = split(family.names, " ");
    if (std::find(names.begin(), names.end(), soc) != names.end()) return family.cores;
  }
  return std::nullopt;
}

}  // namespace

std::string fullSocName(std::string_view name) {
  return std::string(!name.empty() && isDigit(name[0]) ? kSocPrefix : "").append(name);
}

std::optional<CoreCounts> simulatedCores(std::string_view soc) {
  return lookUpSoc(kSimulatedSocs, soc);
}

std::vector<std::string> socsNear(std::string_view soc) {
  constexpr std::size_t kMostNames = 4;
  const auto wanted = lowerCase(soc);
  std::vector<std::pair<std::size_t, std::string>> ranked;
  for (const auto& family : kSimulatedSocs) {
    for (const auto name : split(family.names, " "))
      ranked.emplace_back(editDistance(wanted, lowerCase(fullSocName(name))), fullSocName(name));
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::string> names;
  for (std::size_t i = 0; i < kMostNames && ranked[i].first == ranked[0].first; ++i)
    names.push_back(ranked[i].second);
  return names;
}

std::vector<CoreCounts> knownCores(std::string_view soc) {
  std::vector<CoreCounts> counts;
  for (const auto found : {lookUpSoc(kSimulatedSocs, soc), lookUpSoc(kPlatformSocs, soc)}) {
    if (found) counts.push_back(*found);
  }
  return counts;
}

}  // namespace topo
