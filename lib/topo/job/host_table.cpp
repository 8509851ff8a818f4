#include "topo/job/host_table.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "topo/base/text.hpp"

namespace topo {
namespace {

template <class Sorted>
bool intersect(const Sorted& one, const Sorted& other) {
  return std::ranges::any_of(one, [&](const auto& item) { return std::ranges::binary_search(other, item); });
}

/// Of two names of which one ends in the other, whether the rarer is the commoner, damaged. In containers
/// real hosts have the same process ids too, but never the same ranks.
bool isDamagedName(const HostLog& rare, const HostLog& common) {
  constexpr std::size_t kLinesOfRealHost = 4;
  if (!intersect(rare.processes, common.processes) ||
      (rare.isNameSure && rare.name.size() > common.name.size()))
    return false;
  const auto& ranks = rare.largest.ownRanks;
  if (ranks.empty() || common.largest.ownRanks.empty()) return 2 * rare.lines < common.lines;
  return intersect(ranks, common.largest.ownRanks) ? rare.largest.id == common.largest.id
                                                   : rare.lines < kLinesOfRealHost;
}

}  // namespace

HostLog& HostTable::hostOf(const LogLine& line) {
  if (last_ == nullptr || last_->name != line.host) {
    last_ = &hosts_[std::string(line.host)];
    if (last_->lines == 0) last_->name = line.host;
  }
  ++last_->lines;
  auto& processes = last_->processes;
  const auto place = std::ranges::lower_bound(processes, line.process);
  if (place == processes.end() || *place != line.process) processes.insert(place, line.process);
  return *last_;
}

std::vector<HostLog> HostTable::finish() {
  std::map<HostLog*, HostLog*> damaged;
  for (auto& [name, longer] : hosts_) {
    for (std::size_t start = 1; start < name.size(); ++start) {
      const auto shorter = hosts_.find(name.substr(start));
      if (shorter == hosts_.end()) continue;
      auto* rare = &longer;
      auto* common = &shorter->second;
      if (common->lines < rare->lines) std::swap(rare, common);
      if (isDamagedName(*rare, *common)) damaged.emplace(rare, common);
    }
  }
  for (auto [rare, common] : damaged) {
    // Each step leads to a name with more lines, or to a shorter one with as many.
    while (damaged.contains(common)) common = damaged.at(common);
    for (auto& [shape, warning] : rare->warnings) common->warnings[shape].merge(std::move(warning));
    common->signs.merge(rare->signs);
  }
  std::vector<HostLog> hosts;
  for (auto& [name, host] : hosts_) {
    if (!damaged.contains(&host)) hosts.push_back(std::move(host));
  }
  std::ranges::sort(hosts, naturalLess, &HostLog::name);
  return hosts;
}

}  // namespace topo
