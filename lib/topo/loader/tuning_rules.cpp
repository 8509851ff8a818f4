#include "topo/loader/tuning_rules.hpp"

#include <climits>

namespace topo {

std::string_view nameOf(Algorithm algorithm) {
  constexpr std::array<std::string_view, 4> kNames{"Tree", "Ring", "NVLS", "NVLSTree"};
  return kNames.at(static_cast<std::size_t>(algorithm));
}

std::string_view nameOf(Protocol protocol) {
  constexpr std::array<std::string_view, 3> kNames{"LL", "LL128", "Simple"};
  return kNames.at(static_cast<std::size_t>(protocol));
}

TuningRules ncclTuningRules() {
  return {.generations = {{.fromSm = 90,
                           .tree = {38.7, 41.4, 36},
                           .tree128 = {36.7, 36.7, 29},
                           .ring128 = {36.7, 36.7, 36.7},
                           .nvlsTree = {0, 57.7, 45.5},
                           .llOnOneNode = 87.7,
                           .nvlsEfficiency = 0.85},
                          {.fromSm = 80,
                           .tree = {24, 23.6, 17.8},
                           .tree128 = {20, 20, 20},
                           .ring128 = {20, 20, 20},
                           .llOnOneNode = 87.7},
                          {.fromSm = INT_MIN,
                           .tree = {26.5, 18.5, 10},
                           .tree128 = {20, 20, 20},
                           .ring128 = {20, 20, 20},
                           .llOnOneNode = 39}}};
}

}  // namespace topo
