#include <algorithm>
#include <map>

#include "topo/diff/ledger.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {
namespace {

/// The far end of a link, as the reference host has it.
struct LinkEnd {
  FarEnd kind;
  const Device* peer = nullptr;

  friend std::strong_ordering operator<=>(const LinkEnd&, const LinkEnd&) = default;
};

struct LinkChange {
  LinkTechnology technology = LinkTechnology::Nvlink;
  std::int64_t before = 0;
  std::int64_t after = 0;
};

using LinkTable = std::map<std::pair<const Device*, LinkEnd>, LinkChange>;

/// Links to and from a device that only one host describes are that device's difference, and are left out.
void countLinks(const Pairing& pairing, bool isBefore, LinkTable& table) {
  const auto& node = isBefore ? pairing.before() : pairing.after();
  const auto inReference = [&](const Device& device) -> const Device* {
    const auto* partner = isBefore ? pairing.afterOf(device) : pairing.beforeOf(device);
    if (partner == nullptr || !device.showsLinks() || !partner->showsLinks() ||
        device.isDescribed() != partner->isDescribed())
      return nullptr;
    return isBefore ? &device : partner;
  };
  for (const auto& device : node.devices) {
    const auto* own = inReference(device);
    if (own == nullptr) continue;
    for (const auto& link : device.accelerator->links) {
      if (staysInDevice(node, device, link)) continue;
      const LinkEnd end{link.end, link.peer ? inReference(node.devices[*link.peer]) : nullptr};
      if (end.kind == FarEnd::Peer && end.peer == nullptr) continue;
      auto& change = table[{own, end}];
      change.technology = link.technology;
      (isBefore ? change.before : change.after) += link.count;
    }
  }
}

Part partOfEnd(const Ledger& ledger, const LinkEnd& end) {
  if (end.peer != nullptr) return ledger.partOnHost(*end.peer);
  return end.kind == FarEnd::Cpu
             ? Part{.kind = Part::Kind::Cpu, .id = "cpu", .name = "its CPU"}
             : Part{.kind = Part::Kind::GpuSwitch, .id = "switch", .name = "the NVSwitch"};
}

}  // namespace

void comparePeerLinks(Ledger& ledger) {
  LinkTable table;
  countLinks(ledger.pairing, true, table);
  countLinks(ledger.pairing, false, table);
  std::erase_if(table, [](const auto& entry) { return entry.second.before == entry.second.after; });

  // Partitions repeat their GPU's links, and so its changes.
  const auto physical = [&](const Device* device) {
    return device != nullptr ? &ledger.pairing.before().devices[device->physical] : nullptr;
  };
  std::erase_if(table, [&](const auto& entry) {
    const auto& [gpu, end] = entry.first;
    const auto whole = std::pair(physical(gpu), LinkEnd{end.kind, physical(end.peer)});
    return whole != entry.first && table.contains(whole);
  });

  // A failed link shows at both ends, and a GPU that lost all its links at every peer. So the GPUs with most
  // changes go first, and take the reverse directions with them.
  std::map<const Device*, int> changes;
  for (const auto& [link, change] : table) ++changes[link.first];
  std::vector<std::pair<const Device*, int>> gpus(changes.begin(), changes.end());
  std::stable_sort(gpus.begin(), gpus.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  for (const auto& [gpu, count] : gpus) {
    std::map<LinkTechnology, std::pair<LinkCounts, LinkCounts>> byTechnology;
    for (auto link = table.lower_bound({gpu, {FarEnd::Peer}});
         link != table.end() && link->first.first == gpu; ++link) {
      const auto& end = link->first.second;
      const auto& change = link->second;
      auto& [before, after] =
          byTechnology
              .try_emplace(change.technology, LinkCounts{change.technology}, LinkCounts{change.technology})
              .first->second;
      const auto part = partOfEnd(ledger, end);
      before.byFarEnd.emplace_back(part, change.before);
      after.byFarEnd.emplace_back(part, change.after);
      if (end.peer != gpu) table.erase({end.peer, {FarEnd::Peer, gpu}});
    }
    for (const auto& [technology, counts] : byTechnology)
      ledger.add(DifferenceKind::GpuLinks, *gpu, counts.first, counts.second);
  }
}

}  // namespace topo
