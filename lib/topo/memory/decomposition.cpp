#include "topo/memory/decomposition.hpp"

#include <algorithm>
#include <tuple>

#include "topo/base/text.hpp"
#include "topo/memory/ownership.hpp"

namespace topo {
namespace {

using EventKind = TraceEvent::Kind;

/// Pairs frees with allocations and applies the accesses. Afterwards each event that is left says by how
/// much, and for whom, a pool changes: a free has its block's device and owner, and minus its size.
class BlockPairer {
 public:
  BlockPairer(Trace& trace, Decomposition& result) : trace_(trace), result_(result) {}

  void run() {
    for (auto& event : trace_.events) {
      const BlockKey key{std::uint64_t{event.process} << 8U | event.pool, event.address};
      if (event.kind == EventKind::Allocate) {
        allocate(key, event);
      } else if (event.kind == EventKind::Access) {
        access(key);
      } else if (const auto block = live_.find(key); block != live_.end()) {
        event = freeOf(*block->second, event.time);
        live_.erase(block);
      } else {
        ++result_.unmatchedFrees;
      }
    }
    auto& events = trace_.events;
    const auto added = events.insert(events.end(), impliedFrees_.begin(), impliedFrees_.end());
    std::inplace_merge(events.begin(), added, events.end(),
                       [](const auto& a, const auto& b) { return a.time < b.time; });
    std::erase_if(events, [](const auto& event) { return event.size == 0; });
  }

 private:
  /// The process and pool, and the address: pool and driver blocks share addresses.
  using BlockKey = std::pair<std::uint64_t, std::uint64_t>;

  static TraceEvent freeOf(TraceEvent block, std::int64_t time) {
    block.time = time;
    block.size = -block.size;
    return block;
  }

  void allocate(const BlockKey& key, TraceEvent& event) {
    const auto [entry, isNew] = live_.try_emplace(key, &event);
    if (isNew) return;
    const auto& earlier = *entry->second;
    if (std::tie(earlier.time, earlier.row, earlier.size) == std::tie(event.time, event.row, event.size)) {
      ++result_.repeatedRows;
      event.size = 0;
      return;
    }
    ++result_.missingFrees;
    impliedFrees_.push_back(freeOf(earlier, event.time));
    entry->second = &event;
  }

  /// As in a dump with owners, the block has its final owner for all of its life.
  void access(const BlockKey& key) {
    auto entry = live_.upper_bound(key);
    if (entry == live_.begin()) return;
    --entry;
    if (entry->first.first != key.first) return;
    auto& block = *entry->second;
    if (!block.ownerIsDerived || key.second - block.address >= static_cast<std::uint64_t>(block.size)) return;
    block.owner =
        trace_.owners.idOf(std::string(kAtenOwner) + trace_.owners[block.owner].substr(kTorchPool.size()));
    block.ownerIsDerived = false;
  }

  Trace& trace_;
  Decomposition& result_;
  std::map<BlockKey, TraceEvent*> live_;
  std::vector<TraceEvent> impliedFrees_;
};

struct DeviceCourse {
  std::map<std::uint8_t, PoolUsage> pools;
  std::pair<std::int64_t, std::int64_t> held;  ///< by the driver, and by the pools
  std::pair<std::int64_t, std::int64_t> most{-1, -1};
  std::int64_t time = 0;                                         ///< of the instant to show
  std::map<std::pair<bool, std::uint32_t>, std::int64_t> owned;  ///< by whether it is the driver's, and owner
};

/// Peaks are taken once all the events of an instant are in.
std::map<std::uint16_t, DeviceCourse> followPools(const std::vector<TraceEvent>& events,
                                                  std::uint32_t driverPool) {
  std::map<std::uint16_t, DeviceCourse> courses;
  for (auto first = events.begin(); first != events.end();) {
    const auto last =
        std::find_if(first, events.end(), [&](const auto& event) { return event.time != first->time; });
    for (const auto& event : std::span(first, last)) {
      auto& course = courses[event.device];
      course.pools[event.pool].end += event.size;
      (event.pool == driverPool ? course.held.first : course.held.second) += event.size;
    }
    for (const auto& event : std::span(first, last)) {
      auto& course = courses[event.device];
      if (auto& pool = course.pools[event.pool]; pool.end > pool.peak)
        pool = {pool.end, event.time, pool.end};
      if (course.held > course.most) std::tie(course.most, course.time) = std::pair(course.held, event.time);
    }
    first = last;
  }
  return courses;
}

using OwnedPath = std::pair<std::vector<std::string_view>, std::int64_t>;

/// `paths` is sorted, and all of them agree up to `depth`.
OwnerNode ownerTree(std::string_view name, std::span<const OwnedPath> paths, std::size_t depth) {
  OwnerNode node{std::string(name)};
  for (const auto& path : paths) node.bytes += path.second;
  auto first =
      std::find_if(paths.begin(), paths.end(), [&](const auto& path) { return path.first.size() > depth; });
  while (first != paths.end()) {
    const auto part = first->first[depth];
    const auto last =
        std::find_if(first, paths.end(), [&](const auto& path) { return path.first[depth] != part; });
    node.children.push_back(ownerTree(part, {first, last}, depth + 1));
    first = last;
  }
  std::stable_sort(node.children.begin(), node.children.end(),
                   [](const auto& a, const auto& b) { return a.bytes > b.bytes; });
  return node;
}

OwnerNode ownersOf(const DeviceCourse& course, const NameTable& owners, bool driver) {
  constexpr std::size_t kDeepestPath = 32;
  std::vector<OwnedPath> paths;
  for (const auto& [key, bytes] : course.owned) {
    if (key.first != driver || bytes == 0) continue;
    auto& parts = paths.emplace_back(split(owners[key.second], "@"), bytes).first;
    parts.resize(std::min(parts.size(), kDeepestPath));
  }
  std::sort(paths.begin(), paths.end());
  return ownerTree(driver ? "driver" : "pools", paths, 0);
}

}  // namespace

Instant Instant::parse(std::string_view text) {
  if (text == "peak" || text == "end") return {text == "peak" ? Kind::Peak : Kind::End};
  if (const auto time = parseInteger<std::int64_t>(text)) return {Kind::Time, *time};
  throw Error("--at: \"{}\" is not peak, end or a timestamp", text);
}

Decomposition decompose(Trace trace, Instant instant) {
  Decomposition result{instant};
  if (!trace.events.empty())
    std::tie(result.firstTime, result.lastTime) =
        std::pair(trace.events.front().time, trace.events.back().time);
  BlockPairer(trace, result).run();
  const auto driverPool = trace.pools.idOf(kDriverPool);
  auto courses = followPools(trace.events, driverPool);
  for (auto& [device, course] : courses) {
    if (instant.kind != Instant::Kind::Peak)
      course.time = instant.kind == Instant::Kind::End ? result.lastTime : instant.time;
  }
  for (const auto& event : trace.events) {
    auto& course = courses[event.device];
    if (event.time <= course.time) course.owned[{event.pool == driverPool, event.owner}] += event.size;
  }
  for (const auto& [device, course] : courses) {
    result.devices.push_back({trace.devices[device], course.time, ownersOf(course, trace.owners, true),
                              ownersOf(course, trace.owners, false)});
    for (const auto& [pool, usage] : course.pools) result.devices.back().pools[trace.pools[pool]] = usage;
  }
  std::sort(result.devices.begin(), result.devices.end(),
            [](const auto& a, const auto& b) { return naturalLess(a.device, b.device); });
  return result;
}

}  // namespace topo
