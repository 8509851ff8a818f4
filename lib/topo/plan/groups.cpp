#include "topo/plan/groups.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace topo {

std::vector<std::vector<NodeId>> groupsOf(const Policy& whole) {
  if (!whole.paths().release().search.splitsIntoGroups) return {whole.gpus()};
  std::vector<std::vector<NodeId>> groups;
  for (const auto gpu : whole.gpus()) {
    const auto group = std::ranges::find_if(groups, [&](const std::vector<NodeId>& members) {
      return std::ranges::any_of(members,
                                 [&](NodeId other) { return whole.path(gpu, other).type < PathType::Net; });
    });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(gpu);
  }
  const auto& nodes = whole.paths().fabric().nodes;
  const auto orderOf = [&](NodeId gpu) {
    return std::tuple(nodes[gpu].host, nodes[gpu].asGpu().rank, nodes[gpu].asGpu().dev);
  };
  std::ranges::stable_sort(groups, {}, [&](const std::vector<NodeId>& group) {
    return orderOf(std::ranges::min(group, {}, orderOf));
  });
  return groups;
}

bool hasTwoIslands(const Policy& group) {
  const auto& gpus = group.gpus();
  std::vector<std::size_t> labels(gpus.size());
  std::iota(labels.begin(), labels.end(), 0);
  for (std::size_t from = 0; from < gpus.size(); ++from) {
    for (auto to = from + 1; to < gpus.size(); ++to) {
      if (group.path(gpus[from], gpus[to]).type == PathType::Nvl) labels[to] = labels[from];
    }
  }
  std::map<std::size_t, int> sizes;
  for (const auto label : labels) ++sizes[label];
  return std::ranges::count_if(sizes, [](const auto& island) { return island.second > 1; }) == 2;
}

}  // namespace topo
