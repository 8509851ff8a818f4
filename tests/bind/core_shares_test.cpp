#include <algorithm>
#include <map>
#include <random>

#include "support/catch.hpp"
#include "topo/bind/core_shares.hpp"

namespace topo::test {
namespace {

/// Up to four NUMA nodes on two sockets, some without CPUs, and one for the devices that have none.
Inventory randomProcessors(std::mt19937& random) {
  Inventory node;
  node.sockets = {{0}, {1}};
  const unsigned threads = 1 + random() % 2;
  unsigned next = 0;
  const auto below = [&](unsigned bound) { return static_cast<unsigned>(random() % bound); };
  for (unsigned number = 0, nodes = 1 + below(4); number < nodes; ++number) {
    auto& socket = node.sockets->at(number * 2 / nodes);
    CpuSet cpus;
    for (unsigned caches = number == 0 ? 1 + below(3) : below(4); caches > 0; --caches) {
      auto& cache = socket.caches.emplace_back();
      for (unsigned cores = 1 + below(4); cores > 0; --cores, ++next) {
        auto& core = socket.cores.emplace_back();
        for (unsigned thread = 0; thread < threads; ++thread) core.add(next + 100 * thread);
        cache = cache | core;
      }
      cpus = cpus | cache;
    }
    node.numaNodes.push_back({.number = number, .cpus = cpus});
  }
  node.numaNodes.emplace_back();
  return node;
}

std::vector<CpuSet> coresOf(const Inventory& node, const CpuSet& reserved) {
  std::vector<CpuSet> cores;
  for (const auto& socket : *node.sockets) {
    for (const auto& core : socket.cores) {
      if ((core & reserved).empty()) cores.push_back(core);
    }
  }
  return cores;
}

void checkCachesStayTogether(const Inventory& node, const CpuSet& share, const CpuSet& usable) {
  std::size_t touched = 0;
  std::size_t whole = 0;
  for (const auto& socket : *node.sockets) {
    for (const auto& cache : socket.caches) {
      if ((cache & share).empty()) continue;
      ++touched;
      whole += share.includes(cache & usable) ? 1 : 0;
    }
  }
  CHECK((touched == 1 || touched == whole));
}

}  // namespace

TEST_CASE("ranks get whole cores of their own, near their GPUs wherever that is possible", "[bind]") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    std::mt19937 random(seed);
    const auto node = randomProcessors(random);
    CpuLimits limits;
    if (coresOf(node, {}).size() > 1 && random() % 2 == 0) limits.reserved.add(0);
    const auto cores = coresOf(node, limits.reserved);
    CpuSet usable;
    for (const auto& core : cores) usable = usable | core;
    std::vector<Device> devices(1 + random() % 12);
    std::vector<const Device*> gpus;
    for (auto& device : devices) {
      device.numaNode = random() % node.numaNodes.size();
      gpus.push_back(&device);
    }

    const auto shares = shareCores(node, gpus, limits);
    CpuSet taken;
    std::map<std::size_t, std::pair<std::ptrdiff_t, std::ptrdiff_t>> ranksAndLocalOnes;
    for (std::size_t rank = 0; rank < gpus.size(); ++rank) {
      const auto& cpus = shares[rank].cpus;
      REQUIRE_FALSE(cpus.empty());
      CHECK(usable.includes(cpus));
      CHECK(std::ranges::all_of(
          cores, [&](const CpuSet& core) { return cpus.includes(core) || (cpus & core).empty(); }));
      if (gpus.size() <= cores.size()) CHECK((cpus & taken).empty());
      if (!(cpus & taken).empty()) CHECK(shares[rank].isShared);
      taken = taken | cpus;
      checkCachesStayTogether(node, cpus, usable);
      CHECK(shares[rank].isLocal == node.nodeOf(*gpus[rank]).cpus.value_or(CpuSet()).includes(cpus));
      auto& [ranks, local] = ranksAndLocalOnes[gpus[rank]->numaNode];
      ++ranks;
      local += shares[rank].isLocal ? 1 : 0;
    }
    for (const auto& [numaNode, counts] : ranksAndLocalOnes) {
      const auto own = node.numaNodes[numaNode].cpus.value_or(CpuSet());
      CHECK(counts.second >= std::min(counts.first, std::ranges::count_if(cores, [&](const CpuSet& core) {
                                        return own.includes(core);
                                      })));
    }
  }
}

}  // namespace topo::test
