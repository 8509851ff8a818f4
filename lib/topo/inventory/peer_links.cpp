#include "topo/inventory/peer_links.hpp"

#include <algorithm>
#include <tuple>

#include "topo/inventory/boards.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peers.hpp"

namespace topo {
namespace {

bool hasMixedWidths(const Device& device) {
  const auto& links = device.accelerator->links;
  return std::ranges::any_of(links, [&](const auto& link) { return link.count != links.front().count; });
}

bool leadsToPhysicalPeer(const Inventory& node, const Device& device, const PeerLink& link) {
  return node.devices[*link.peer].isPhysical() && !staysInDevice(node, device, link);
}

struct Counted {
  const Device* device;
  LinkTally tally;
};

/// Cards are bridged in twos or fours, and any that is left over has no link by design.
bool mayBeUnbridgedCards(const Inventory& node, std::span<const Counted> peers) {
  return std::ranges::all_of(peers, [&](const Counted& each) {
    const auto bridged = linksToPhysicalPeers(node, *each.device).size() + 1;
    return boardOf(*each.device) == nullptr && each.tally.total() == each.tally.toPeers &&
           (each.tally.total() == 0 || bridged == 2 || (bridged == 4 && each.device->ids.device));
  });
}

/// `peers` are of one model, in ascending order of their links.
void addShortfalls(const Inventory& node, std::span<const Counted> peers,
                   std::vector<LinkShortfall>& shortfalls) {
  if (peers.front().tally.total() == peers.back().tally.total()) return;
  if (mayBeUnbridgedCards(node, peers)) {
    while (peers.front().tally.total() == 0) peers = peers.subspan(1);
  }
  // Half the dies of an MI250X node have fewer by design; those nodes are known by their links of mixed
  // widths. Elsewhere the best counts, since one failed link costs both of its ends and a failed switch costs
  // nearly all.
  const auto& median = peers[peers.size() / 2];
  const bool isUneven = hasMixedWidths(*peers.back().device) && peers.back().tally.toSwitch == 0;
  if (isUneven && peers[(peers.size() - 1) / 2].tally.total() != median.tally.total()) return;
  const auto& usual = (isUneven ? median : peers.back()).tally;
  for (const auto& [device, tally] : peers) {
    if (tally.total() < usual.total() && usual.technology)
      shortfalls.push_back({device, *usual.technology, tally.total(), usual.total()});
  }
}

void addC2cShortfalls(const Inventory& node, std::span<const Counted> peers,
                      std::vector<LinkShortfall>& shortfalls) {
  const auto most = std::ranges::max(peers, {}, [](const Counted& each) { return each.tally.c2c; }).tally.c2c;
  for (const auto& [device, tally] : peers) {
    // A file may simply be silent on them.
    if (tally.c2c < most && (tally.c2c > 0 || node.source == Inventory::Source::Machine))
      shortfalls.push_back({device, LinkTechnology::C2c, tally.c2c, most});
  }
}

}  // namespace

bool staysInDevice(const Inventory& node, const Device& device, const PeerLink& link) {
  return link.peer && node.devices[*link.peer].physical == device.physical;
}

LinkTally tallyLinks(const Inventory& node, const Device& device) {
  LinkTally tally;
  if (!device.accelerator) return tally;
  for (const auto& link : device.accelerator->links) {
    if (link.technology == LinkTechnology::C2c) {
      tally.c2c += link.count;
    } else if (!link.peer || leadsToPhysicalPeer(node, device, link)) {
      tally.technology = link.technology;
      (link.end == FarEnd::Peer     ? tally.toPeers
       : link.end == FarEnd::Switch ? tally.toSwitch
                                    : tally.toCpu) += link.count;
    }
  }
  return tally;
}

std::map<std::size_t, std::int64_t> linksToPhysicalPeers(const Inventory& node, const Device& device) {
  std::map<std::size_t, std::int64_t> counts;
  if (!device.accelerator) return counts;
  for (const auto& link : device.accelerator->links) {
    if (link.peer && leadsToPhysicalPeer(node, device, link)) counts[*link.peer] += link.count;
  }
  return counts;
}

std::int64_t linksBetween(const Inventory& node, const Device& from, const Device& to) {
  if (!from.accelerator) return 0;
  std::int64_t direct = 0;
  for (const auto& link : from.accelerator->links) direct += link.peer == to.index ? link.count : 0;
  return direct > 0 ? direct : std::min(tallyLinks(node, from).toSwitch, tallyLinks(node, to).toSwitch);
}

std::optional<std::int64_t> slowestLinkRate(const Device& device) {
  if (!device.accelerator) return std::nullopt;
  std::optional<std::int64_t> slowest;
  for (const auto& link : device.accelerator->links) {
    if (link.megabytes && (!slowest || link.megabytes < slowest)) slowest = link.megabytes;
  }
  return slowest;
}

std::vector<LinkShortfall> findLinkShortfalls(const Inventory& node) {
  std::vector<Counted> counted;
  for (const auto& device : node.devices) {
    if (device.showsLinks() && device.isPhysical()) counted.push_back({&device, tallyLinks(node, device)});
  }
  std::ranges::sort(counted, {}, [](const Counted& each) {
    return std::tuple(modelOf(*each.device), each.tally.total(), each.device->index);
  });
  std::vector<LinkShortfall> shortfalls;
  for (auto first = counted.begin(); first != counted.end();) {
    const auto end = std::find_if(first, counted.end(), [&](const auto& each) {
      return modelOf(*each.device) != modelOf(*first->device);
    });
    addShortfalls(node, {first, end}, shortfalls);
    addC2cShortfalls(node, {first, end}, shortfalls);
    first = end;
  }
  std::ranges::sort(shortfalls, {}, &LinkShortfall::device);
  return shortfalls;
}

std::string describe(const Inventory& node, const LinkShortfall& shortfall) {
  return fmt::format("{} has {} where its peers have {}", describe(node, *shortfall.device),
                     countedLinks(shortfall.links, shortfall.technology), shortfall.usual);
}

std::vector<std::pair<const Device*, const Device*>> findMissingLinks(
    const Inventory& node, const std::vector<LinkShortfall>& shortfalls) {
  std::vector<std::pair<const Device*, const Device*>> missing;
  if (shortfalls.empty()) return missing;
  std::map<std::size_t, std::size_t> acceleratorsOfHost;
  std::size_t mostPeers = 0;
  for (const auto& device : node.devices) {
    if (!device.accelerator || !device.isPhysical()) continue;
    ++acceleratorsOfHost[device.host];
    mostPeers = std::max(mostPeers, linksToPhysicalPeers(node, device).size());
  }
  for (const auto& shortfall : shortfalls) {
    if (shortfall.technology == LinkTechnology::C2c) continue;
    const auto& one = *shortfall.device;
    // A GPU that has lost every link leaves none of the others with a link to all.
    if (mostPeers == 0 || mostPeers + 2 < acceleratorsOfHost[one.host]) continue;
    const auto linked = linksToPhysicalPeers(node, one);
    const bool isCutOff = linked.empty();
    if (!isCutOff && mostPeers + 1 != acceleratorsOfHost[one.host]) continue;
    for (const auto& other : node.devices) {
      if (!other.accelerator || !other.isPhysical() || other.host != one.host || &other == &one ||
          linked.contains(other.index))
        continue;
      const bool isListedFromOtherEnd =
          other.index < one.index &&
          std::ranges::binary_search(shortfalls, &other, {}, &LinkShortfall::device);
      if (!isListedFromOtherEnd) missing.emplace_back(&one, &other);
    }
  }
  return missing;
}

std::optional<std::string> mainCliqueOf(const Inventory& node) {
  std::map<std::string, int> counts;
  const std::string* main = nullptr;
  for (const auto& device : node.devices) {
    if (!device.accelerator || !device.accelerator->clique) continue;
    const auto& clique = *device.accelerator->clique;
    if (++counts[clique]; main == nullptr || counts[clique] > counts[*main]) main = &clique;
  }
  return main != nullptr ? std::optional(*main) : std::nullopt;
}

}  // namespace topo
