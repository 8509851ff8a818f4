#include "topo/bind/core_shares.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "topo/base/error.hpp"

namespace topo {
namespace {

using Cores = std::vector<CpuSet>;

/// The usable cores of one NUMA node, and the ranks that have been given to it.
struct CorePool {
  std::size_t numaNode;
  std::int64_t socket;
  std::vector<Cores> byCache{};
  std::size_t cores = 0;
  std::vector<std::size_t> ranks{};

  bool hasFreeCore() const { return ranks.size() < cores; }
};

/// What each rank would have, if another joined.
double shareWithAnother(std::size_t cores, std::size_t ranks) {
  return static_cast<double>(cores) / static_cast<double>(ranks + 1);
}

/// Items `part` of `parts` nearly equal runs.
template <class Item>
std::span<const Item> runOf(const std::vector<Item>& items, std::size_t part, std::size_t parts) {
  const auto first = items.size() * part / parts;
  return std::span(items).subspan(first, items.size() * (part + 1) / parts - first);
}

CpuSet unionOf(std::span<const CpuSet> cores) {
  CpuSet cpus;
  for (const auto& core : cores) cpus = cpus | core;
  return cpus;
}

std::vector<CorePool> poolsOf(const Inventory& node, const CpuLimits& limits) {
  std::vector<CorePool> pools;
  for (std::size_t index = 0; index < node.numaNodes.size(); ++index) {
    const auto& own = node.numaNodes[index].cpus;
    std::map<std::pair<std::int64_t, std::size_t>, Cores> byCache;
    for (const auto& socket : own ? *node.sockets : std::vector<Socket>()) {
      for (const auto& core : socket.cores) {
        const auto usable = limits.allowed ? core & *limits.allowed : core;
        if (usable.empty() || !own->includes(usable) || !(core & limits.reserved).empty()) continue;
        const auto cache =
            std::ranges::find_if(socket.caches, [&](const CpuSet& each) { return each.includes(core); });
        byCache[{socket.number, static_cast<std::size_t>(cache - socket.caches.begin())}].push_back(usable);
      }
    }
    if (byCache.empty()) continue;
    auto& pool = pools.emplace_back(CorePool{index, byCache.begin()->first.first});
    for (auto& [cache, cores] : byCache) {
      pool.cores += cores.size();
      pool.byCache.push_back(std::move(cores));
    }
  }
  return pools;
}

/// The socket of a NUMA node's CPUs, whether or not they are usable.
std::optional<std::int64_t> socketOf(const Inventory& node, const NumaNode& numaNode) {
  for (const auto& socket : *node.sockets) {
    if (numaNode.cpus && !(unionOf(socket.cores) & *numaNode.cpus).empty()) return socket.number;
  }
  return std::nullopt;
}

/// Ranks that can have a core of their GPU's node come first, so that no other takes it.
void placeRanks(std::vector<CorePool>& pools, const Inventory& node, const std::vector<const Device*>& gpus) {
  std::vector<std::size_t> waiting;
  for (std::size_t rank = 0; rank < gpus.size(); ++rank) {
    const auto local = std::ranges::find(pools, gpus[rank]->numaNode, &CorePool::numaNode);
    (local != pools.end() && local->hasFreeCore() ? local->ranks : waiting).push_back(rank);
  }
  for (const auto rank : waiting) {
    const auto socket = socketOf(node, node.nodeOf(*gpus[rank]));
    const auto merit = [&](const CorePool& pool) {
      return std::tuple(pool.hasFreeCore(), pool.numaNode == gpus[rank]->numaNode, pool.socket == socket,
                        shareWithAnother(pool.cores, pool.ranks.size()));
    };
    std::ranges::max_element(pools, {}, merit)->ranks.push_back(rank);
  }
}

/// No rank has a part of one cache and a part of another: it has whole ones, or a share of one.
std::vector<CpuSet> divide(const CorePool& pool) {
  const auto ranks = pool.ranks.size();
  std::vector<CpuSet> shares;
  if (ranks <= pool.byCache.size()) {
    for (std::size_t part = 0; part < ranks; ++part) {
      auto& share = shares.emplace_back();
      for (const auto& cache : runOf(pool.byCache, part, ranks)) share = share | unionOf(cache);
    }
    return shares;
  }
  std::vector<std::size_t> ranksOfCache(pool.byCache.size());
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    std::size_t best = 0;
    const auto shareIn = [&](std::size_t cache) {
      return shareWithAnother(pool.byCache[cache].size(), ranksOfCache[cache]);
    };
    for (std::size_t cache = 1; cache < ranksOfCache.size(); ++cache)
      best = shareIn(cache) > shareIn(best) ? cache : best;
    ++ranksOfCache[best];
  }
  for (std::size_t cache = 0; cache < ranksOfCache.size(); ++cache) {
    const auto& cores = pool.byCache[cache];
    const auto parts = ranksOfCache[cache];
    for (std::size_t part = 0; part < parts; ++part)
      shares.push_back(parts <= cores.size() ? unionOf(runOf(cores, part, parts))
                                             : cores[cores.size() * part / parts]);
  }
  return shares;
}

}  // namespace

std::vector<CoreShare> shareCores(const Inventory& node, const std::vector<const Device*>& gpus,
                                  const CpuLimits& limits) {
  auto pools = poolsOf(node, limits);
  if (pools.empty())
    throw Error("no core is left for the ranks{}{}",
                limits.allowed ? "; this process may use the CPUs " + limits.allowed->list() : "",
                limits.reserved.empty() ? "" : "; --reserve keeps back " + limits.reserved.list());
  placeRanks(pools, node, gpus);
  std::vector<CoreShare> shares(gpus.size());
  for (auto& pool : pools) {
    std::ranges::sort(pool.ranks);
    const auto parts = divide(pool);
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const auto rank = pool.ranks[part];
      shares[rank] = {parts[part], node.numaNodes[pool.numaNode].number,
                      pool.numaNode == gpus[rank]->numaNode, std::ranges::count(parts, parts[part]) > 1};
    }
  }
  return shares;
}

}  // namespace topo
