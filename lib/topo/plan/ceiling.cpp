#include "topo/plan/ceiling.hpp"

#include <algorithm>
#include <climits>

#include "topo/plan/capacity.hpp"

namespace topo {
namespace {

/// Alternatives, of which every channel needs some.
struct Transfers {
  struct Way {
    const Route* route;
    const Capacity::Price* price;
  };
  std::vector<Way> ways;

  int fewestHops() const {
    return ways.empty()
               ? 0
               : std::ranges::min(ways, {}, [](const Way& way) { return way.route->hops; }).route->hops;
  }
};

/// Counts what the links allow. Each count is of a set of links that every alternative crosses.
class CeilingFinder {
 public:
  CeilingFinder(const SearchSpace& space, const AttemptSettings& settings)
      : space_(space),
        settings_(settings),
        isRing_(settings.pattern == GraphPattern::Ring),
        exitsOfChannel_(settings.pattern == GraphPattern::BalancedTree ? 2 : 1),
        capacity_(space),
        intraPrice_(Capacity::priceOf(settings.speedIntra, space)),
        entryPrice_(Capacity::priceOf(settings.speedInter, space)),
        exitPrice_(Capacity::priceOf(settings.speedInter / exitsOfChannel_, space)) {}

  Ceiling find(const std::vector<std::vector<GpuSet>>& partitions) {
    const auto gpus = static_cast<int>(space_.gpus.size());
    const bool closesRing = isRing_ && !space_.usesNetwork();
    GpuSet all;
    for (int gpu = 0; gpu < gpus; ++gpu) all.set(static_cast<std::size_t>(gpu));

    Transfers hops;
    addHops(hops, all, all);
    std::int64_t most = INT_MAX;
    int fewestHops = (closesRing ? gpus : gpus - 1) * hops.fewestHops();
    if (space_.usesNetwork()) {
      Transfers entries;
      Transfers exits;
      addEntries(entries, all);
      addExits(exits, all);
      most = std::min(mostOf(entries), mostOf(exits) / exitsOfChannel_);
      fewestHops += entries.fewestHops() + exitsOfChannel_ * exits.fewestHops();
    }
    for (const auto& parts : partitions) {
      if (most > 0) most = std::min(most, mostThrough(parts, all));
    }
    return {static_cast<int>(most), fewestHops};
  }

 private:
  /// A channel visits each part, so it passes from one to another, and enters each from somewhere.
  std::int64_t mostThrough(const std::vector<GpuSet>& parts, const GpuSet& all) {
    const bool closesRing = isRing_ && !space_.usesNetwork();
    std::int64_t most = INT_MAX;
    std::int64_t entered = 0;
    std::int64_t left = 0;
    for (const auto& part : parts) {
      Transfers in;
      Transfers out;
      addHops(in, all & ~part, part);
      addHops(out, part, all & ~part);
      const auto ownEntered = mostOf(in);
      const auto ownLeft = mostOf(out);
      entered += ownEntered;
      left += ownLeft;
      most = std::min(most, closesRing ? std::min(ownEntered, ownLeft) : ownEntered + ownLeft);
      if (!space_.usesNetwork()) continue;
      addEntries(in, part);
      most = std::min(most, mostOf(in));
      if (!isRing_) continue;
      addExits(out, part);
      most = std::min(most, mostOf(out));
    }
    return std::min(most, std::min(entered, left) / (std::ssize(parts) - 1));
  }

  void add(Transfers& transfers, const Route& route, const Route& reverse, PathType limit,
           const Capacity::Price& price) const {
    if (route.type <= limit && (isRing_ || reverse.type <= limit) && capacity_.fits(route, price))
      transfers.ways.push_back({&route, &price});
  }

  void addHops(Transfers& transfers, const GpuSet& from, const GpuSet& to) const {
    const auto& gpus = space_.gpus;
    for (std::size_t one = 0; one < gpus.size(); ++one) {
      for (std::size_t other = 0; from[one] && other < gpus.size(); ++other) {
        if (to[other] && other != one)
          add(transfers, gpus[one].toGpus[other], gpus[other].toGpus[one], settings_.limitIntra, intraPrice_);
      }
    }
  }

  void addEntries(Transfers& transfers, const GpuSet& to) const {
    for (std::size_t gpu = 0; gpu < space_.gpus.size(); ++gpu) {
      for (std::size_t net = 0; to[gpu] && net < space_.nets.size(); ++net)
        add(transfers, space_.nets[net].toGpus[gpu], space_.gpus[gpu].toNets[net], settings_.limitInter,
            entryPrice_);
    }
  }

  void addExits(Transfers& transfers, const GpuSet& from) const {
    for (std::size_t gpu = 0; gpu < space_.gpus.size(); ++gpu) {
      for (std::size_t net = 0; from[gpu] && net < space_.nets.size(); ++net)
        add(transfers, space_.gpus[gpu].toNets[net], space_.nets[net].toGpus[gpu], settings_.limitInter,
            exitPrice_);
    }
  }

  /// Any set of links will do that every way crosses. Ways are filled one after the other, and the link that
  /// fills up is taken, which finds the narrowest place of a tree of links.
  std::int64_t mostOf(const Transfers& transfers) {
    used_.assign(space_.linkBandwidths.size(), 0);
    room_.assign(used_.size(), 0);
    for (const auto& [route, price] : transfers.ways) {
      if (route->tolls.empty()) return INT_MAX;
      for (const auto& toll : route->tolls)
        room_[toll.link] = std::max(room_[toll.link], capacity_.roomFor(toll, *price));
    }
    const auto leftOf = [&](const Route::Toll& toll) { return room_[toll.link] - used_[toll.link]; };
    for (const auto& way : transfers.ways) {
      const auto more = std::max<std::int64_t>(leftOf(std::ranges::min(way.route->tolls, {}, leftOf)), 0);
      for (const auto& toll : way.route->tolls) used_[toll.link] += more;
    }

    std::int64_t most = 0;
    isCounted_.assign(used_.size(), false);
    for (const auto& way : transfers.ways) {
      const auto& tolls = way.route->tolls;
      if (std::ranges::any_of(tolls, [&](const Route::Toll& toll) { return isCounted_[toll.link]; }))
        continue;
      // Of its full links, the widest stands for most other ways.
      const auto full = std::ranges::min(
          tolls, {}, [&](const Route::Toll& toll) { return std::pair(leftOf(toll) > 0, -room_[toll.link]); });
      isCounted_[full.link] = true;
      most += room_[full.link];
    }
    return most;
  }

  const SearchSpace& space_;
  const AttemptSettings& settings_;
  const bool isRing_;
  const int exitsOfChannel_;
  const Capacity capacity_;
  const Capacity::Price intraPrice_;
  const Capacity::Price entryPrice_;
  const Capacity::Price exitPrice_;
  // By link.
  std::vector<std::int64_t> room_;
  std::vector<std::int64_t> used_;
  std::vector<bool> isCounted_;
};

}  // namespace

Ceilings::Ceilings(const SearchSpace& space) : space_(space) {
  const auto& fabric = space.fabric();
  const auto parentOf = [&](NodeId id) {
    return fabric.uplinkOf(id) != nullptr ? fabric.uplinkOf(id)->to : id;
  };
  std::vector<NodeId> holders;
  holders.reserve(space.gpus.size());
  for (const auto& gpu : space.gpus) holders.push_back(gpu.node);
  for (auto below = std::vector<NodeId>(); holders != below;) {
    std::map<NodeId, GpuSet> byHolder;
    for (std::size_t gpu = 0; gpu < holders.size(); ++gpu) byHolder[holders[gpu]].set(gpu);
    if (byHolder.size() > 1 && (partitions_.empty() || byHolder.size() < partitions_.back().size())) {
      auto& parts = partitions_.emplace_back();
      for (const auto& [holder, part] : byHolder) parts.push_back(part);
    }
    below = holders;
    std::ranges::transform(below, holders.begin(), parentOf);
  }
}

const Ceiling& Ceilings::of(const AttemptSettings& settings) {
  const std::tuple key(settings.pattern, settings.speedIntra, settings.speedInter, settings.limitIntra,
                       settings.limitInter);
  const auto known = known_.find(key);
  return known != known_.end() ? known->second
                               : known_[key] = CeilingFinder(space_, settings).find(partitions_);
}

}  // namespace topo
