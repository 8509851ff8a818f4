#include "topo/fleet/host_names.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include "topo/base/file.hpp"

namespace topo {

std::vector<std::string> hostNamesFor(const PathList& paths) {
  std::vector<std::string_view> stems(paths.size());
  for (std::size_t index = 0; index < paths.size(); ++index) stems[index] = paths[index];
  std::vector<std::string_view> tails;
  tails.reserve(stems.size());
  for (auto& stem : stems) {
    stem = withoutHostEnding(stem);
    tails.push_back(baseName(stem));
  }
  std::vector<std::size_t> unsettled(paths.size());
  std::iota(unsettled.begin(), unsettled.end(), 0);
  std::map<std::string_view, std::vector<std::size_t>> twins;
  while (!unsettled.empty()) {
    std::vector<std::string_view> taken;
    taken.reserve(unsettled.size());
    for (const auto index : unsettled) taken.push_back(tails[index]);
    std::ranges::sort(taken);
    std::erase_if(unsettled, [&](auto index) {
      const auto [first, end] = std::equal_range(taken.begin(), taken.end(), tails[index]);
      const bool isWholeStem = tails[index].size() == stems[index].size();
      if (end - first > 1 && isWholeStem) twins[tails[index]].push_back(index);
      return end - first == 1 || isWholeStem;
    });
    for (const auto index : unsettled) {
      const auto above = stems[index].substr(0, stems[index].size() - tails[index].size() - 1);
      tails[index] = stems[index].substr(above.size() - baseName(above).size());
    }
  }
  // Only their endings tell `node.xml` and `node.json` apart.
  for (const auto& [stem, indices] : twins) {
    const auto hasOtherPath = [&, first = indices.front()](std::size_t index) {
      return paths[index] != paths[first];
    };
    if (std::ranges::none_of(indices, hasOtherPath)) continue;
    for (const auto index : indices) tails[index] = paths[index];
  }
  return {tails.begin(), tails.end()};
}

}  // namespace topo
