#include "topo/diff/direction.hpp"

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/inventory/slow_ports.hpp"

namespace topo {
namespace {

/// Takes more of anything for better.
struct ByAmount {
  static Direction of(bool isMore) { return isMore ? Direction::Better : Direction::Worse; }

  Direction operator()(bool /*before*/, bool after) const { return of(after); }
  Direction operator()(std::int64_t before, std::int64_t after) const { return of(after > before); }
  Direction operator()(const PcieLink& before, const PcieLink& after) const { return of(after > before); }
  Direction operator()(const Parts& /*before*/, std::monostate /*missing*/) const { return Direction::Worse; }
  Direction operator()(std::monostate /*absent*/, const Parts& /*added*/) const { return Direction::Better; }
  Direction operator()(const LinkCounts& before, const LinkCounts& after) const {
    const auto isNoFewer = [](const auto& was, const auto& is) { return is.second >= was.second; };
    return of(std::ranges::equal(before.byFarEnd, after.byFarEnd, isNoFewer));
  }
  Direction operator()(const auto& /*before*/, const auto& /*after*/) const { return Direction::Other; }
};

bool joinsOrLeavesBond(const Difference& difference) {
  return difference.kind == DifferenceKind::Bond && std::holds_alternative<bool>(difference.before);
}

bool isOfErrors(DifferenceKind kind) {
  return kind == DifferenceKind::MemoryErrors || kind == DifferenceKind::BusErrors ||
         kind == DifferenceKind::PortErrors || kind == DifferenceKind::BlockErrors ||
         kind == DifferenceKind::Wear;
}

Direction directionOf(const Difference& difference, bool hasOtherBonds) {
  using enum DifferenceKind;
  const auto kind = difference.kind;
  // Being in a bond is neither better nor worse, and nor is the bond's own interface that comes with it.
  const bool isOfBondsInterface = hasOtherBonds && difference.subject.kind == Part::Kind::Port &&
                                  !difference.device && (kind == Added || kind == Missing);
  if (kind == Visibility || kind == Guest || kind == OtherPorts || joinsOrLeavesBond(difference) ||
      isOfBondsInterface)
    return Direction::Other;
  const auto& measure = infoOf(kind).measure;
  if (!measure.noun.empty() && measure.better == Measure::Better::Neither) return Direction::Other;
  if (kind == Firmware || kind == Kernel || kind == Library || measure.better == Measure::Better::Newer)
    return naturalLess(std::get<std::string>(difference.before), std::get<std::string>(difference.after))
               ? Direction::Newer
               : Direction::Other;
  const bool isLessBetter = kind == Lost || kind == Recovery || isOfErrors(kind);
  return isLessBetter ? std::visit(ByAmount{}, difference.after, difference.before)
                      : std::visit(ByAmount{}, difference.before, difference.after);
}

/// Whether the node has what the difference is about, and a job would use it.
bool isForJobsOn(const Inventory& node, const Difference& difference) {
  const auto& subject = difference.subject;
  if (subject.kind == Part::Kind::Port) {
    const auto port = std::ranges::find(node.ports, subject.id, &Port::label);
    return port != node.ports.end() && carriesJobs(port->role);
  }
  const auto* device = node.deviceAt(difference.device);
  return device != nullptr && std::ranges::any_of(node.branchOf(*device), [&](const Device& each) {
           return node.isMeantForJobs(each);
         });
}

}  // namespace

bool Difference::isOfAccelerator() const {
  const auto* parts = std::get_if<Parts>(kind == DifferenceKind::Added ? &after : &before);
  return isAccelerator(subject.deviceKind) ||
         (parts != nullptr && std::ranges::any_of(*parts, isAccelerator, &Part::deviceKind));
}

void weighDifferences(Ledger& ledger) {
  const bool hasOtherBonds =
      std::ranges::any_of(ledger.entries, joinsOrLeavesBond, &Ledger::Entry::difference);
  for (auto& entry : ledger.entries) {
    auto& difference = entry.difference;
    if (difference.direction == Direction::Other)
      difference.direction = directionOf(difference, hasOtherBonds);
    const bool isOfDevice = (difference.device || difference.subject.kind == Part::Kind::Port) &&
                            difference.kind != DifferenceKind::Acs;
    difference.isMinor =
        isOfErrors(difference.kind) || (isOfDevice && !isForJobsOn(ledger.pairing.before(), difference) &&
                                        !isForJobsOn(ledger.pairing.after(), difference));
  }
}

std::vector<std::optional<BusId>> findEvidentFaults(const Inventory& node) {
  std::vector<std::optional<BusId>> faulty;
  for (const auto& slow : findSlowLinks(node)) {
    if (!slow.mayBeIdle) faulty.push_back(slow.device->id);
  }
  for (const auto& slow : findSlowPorts(node)) faulty.push_back(node.busIdOf(*slow.port));
  for (const auto& port : node.ports) {
    if (port.isDown() && carriesJobs(port.role)) faulty.push_back(node.busIdOf(port));
  }
  for (const auto& shortfall : findLinkShortfalls(node)) faulty.push_back(shortfall.device->id);
  return faulty;
}

}  // namespace topo
