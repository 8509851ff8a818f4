#include "topo/network/tiers.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "topo/base/text.hpp"
#include "topo/network/disjoint_sets.hpp"

namespace topo {

Tiers::Tiers(const Wiring& wiring) : indexOf_(wiring.units.size()) {
  for (UnitId id = 0; id < wiring.units.size(); ++id) {
    if (!wiring.units[id].isSwitch()) continue;
    indexOf_[id] = static_cast<std::uint32_t>(switches_.size());
    switches_.push_back({id});
  }
  DisjointSets subnets(wiring.units.size());
  for (CableId id = 0; id < wiring.cables.size(); ++id) {
    const auto near = wiring.cables[id].near.unit;
    const auto far = wiring.cables[id].far.unit;
    if (wiring.isAdapterOnSwitch(near)) ++at(far).adapters;
    if (!wiring.units[near].isSwitch() || near == far) continue;
    at(near).links.push_back({far, id});
    at(far).links.push_back({near, id});
    subnets.join(near, far);
  }
  for (auto& each : switches_) {
    std::ranges::stable_sort(each.links, {}, &Link::to);
    each.subnet = subnets.rootOf(each.id);
  }
  for (const auto id : climbFrom(findLeaves())) dropIfIdle(id);
  addUp(wiring);
}

std::vector<UnitId> Tiers::neighboursOf(UnitId id) const {
  std::vector<UnitId> neighbours;
  for (const auto& link : linksOf(id)) {
    if (neighbours.empty() || neighbours.back() != link.to) neighbours.push_back(link.to);
  }
  return neighbours;
}

/// The switches with adapters, but for spines that have a few: those join several that have many more.
std::vector<UnitId> Tiers::findLeaves() {
  const auto fullerNeighboursOf = [&](UnitId id) {
    return std::ranges::count_if(neighboursOf(id), [&](UnitId other) {
      return at(other).tier && at(other).adapters >= 2 * at(id).adapters;
    });
  };
  std::vector<UnitId> leaves;
  for (auto& each : switches_) {
    if (each.adapters == 0) continue;
    each.tier = 0;
    leaves.push_back(each.id);
  }
  std::vector<std::pair<std::ptrdiff_t, UnitId>> suspects;
  suspects.reserve(leaves.size());
  for (const auto id : leaves) suspects.emplace_back(fullerNeighboursOf(id), id);
  std::ranges::sort(suspects, std::greater());
  for (const auto& [neighbours, id] : suspects) {
    if (neighbours > 1 && fullerNeighboursOf(id) > 1) at(id).tier.reset();
  }
  std::erase_if(leaves, [&](UnitId id) { return !at(id).tier; });
  return leaves;
}

/// Returns the switches that it reaches, the lowest first.
std::vector<UnitId> Tiers::climbFrom(std::vector<UnitId> leaves) {
  for (auto& each : switches_) each.tier.reset();
  for (const auto id : leaves) at(id).tier = 0;
  auto queue = std::move(leaves);
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const auto& lower = at(queue[next]);
    for (const auto& link : lower.links) {
      if (at(link.to).tier) continue;
      at(link.to).tier = lower.tier.value() + 1;
      queue.push_back(link.to);
    }
  }
  return queue;
}

/// A leaf without hosts seems to stand above the spines, but it joins only those that a real leaf does. The
/// same holds further up, and for what hangs from such a switch alone.
void Tiers::dropIfIdle(UnitId id) {
  constexpr std::size_t kMostCompared = 64;
  const auto below = [&](UnitId upper) {
    auto lower = neighboursOf(upper);
    std::erase_if(lower, [&](UnitId other) { return !tierOf(other) || tierOf(other) >= tierOf(upper); });
    return lower;
  };
  if (tierOf(id) < 2) return;
  const auto joined = below(id);
  auto rivals = joined.empty() ? joined : below(joined.front());
  rivals.resize(std::min(rivals.size(), kMostCompared));
  const auto joinsThemToo = [&](UnitId rival) { return std::ranges::includes(neighboursOf(rival), joined); };
  if (at(id).adapters == 0 && (joined.empty() || std::ranges::any_of(rivals, joinsThemToo)))
    at(id).tier.reset();
}

void Tiers::addUp(const Wiring& wiring) {
  for (const auto& cable : wiring.cables) {
    if (wiring.isAdapterOnSwitch(cable.near.unit)) at(cable.far.unit).capacity.down += cable.rate.gigabits();
  }
  for (auto& each : switches_) {
    if (!each.tier) {
      idle_.push_back(each.id);
      continue;
    }
    for (const auto& [to, cable] : each.links) {
      if (tierOf(to) && tierOf(to) != each.tier)
        (tierOf(to) > each.tier ? each.capacity.up : each.capacity.down) +=
            wiring.cables[cable].rate.gigabits();
    }
    tiers_.resize(std::max(tiers_.size(), *each.tier + 1));
    auto& tier = tiers_[*each.tier];
    tier.switches.push_back(each.id);
    tier.capacity.down += each.capacity.down;
    tier.capacity.up += each.capacity.up;
    tier.worstOversubscription = std::max(tier.worstOversubscription, each.capacity.oversubscription());
  }
  for (auto& tier : tiers_)
    std::ranges::sort(tier.switches, naturalLess,
                      [&](UnitId id) -> const std::string& { return wiring.units[id].name; });
}

std::vector<Tiers::Link> Tiers::uplinksOf(UnitId id) const {
  auto links = linksOf(id);
  std::erase_if(links, [&](const Link& link) { return !tierOf(id) || tierOf(link.to) <= tierOf(id); });
  return links;
}

std::string Tiers::nounOf(std::size_t tier, std::size_t count) {
  constexpr auto kNouns = std::to_array<std::pair<const char*, const char*>>(
      {{"leaf", "leaves"}, {"spine", "spines"}, {"core", "cores"}});
  if (tier >= kNouns.size()) return fmt::format("tier {} {}", tier + 1, count == 1 ? "switch" : "switches");
  return count == 1 ? kNouns.at(tier).first : kNouns.at(tier).second;
}

}  // namespace topo
