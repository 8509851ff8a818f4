#include "topo/diff/trend.hpp"

#include <algorithm>

namespace topo {
namespace {

/// Below 0 if the host is the worse for it, above 0 if it is the better, and 0 if it is merely other.
struct Direction {
  int operator()(bool before, bool after) const { return static_cast<int>(after) - static_cast<int>(before); }
  int operator()(std::int64_t before, std::int64_t after) const { return after < before ? -1 : 1; }
  int operator()(const PcieLink& before, const PcieLink& after) const { return after < before ? -1 : 1; }
  int operator()(const Parts& /*before*/, std::monostate /*missing*/) const { return -1; }
  int operator()(std::monostate /*absent*/, const Parts& /*added*/) const { return 1; }
  int operator()(const LinkCounts& before, const LinkCounts& after) const {
    const auto isNoFewer = [](const auto& was, const auto& is) { return is.second >= was.second; };
    return std::ranges::equal(before.byFarEnd, after.byFarEnd, isNoFewer) ? 1 : -1;
  }
  int operator()(const auto& /*before*/, const auto& /*after*/) const { return 0; }
};

}  // namespace

HostGroup::Trend trendOf(const std::vector<Difference>& differences) {
  using enum HostGroup::Trend;
  auto trend = differences.empty() ? None : Replaced;
  const auto joinsOrLeavesBond = [](const Difference& each) {
    return each.kind == DifferenceKind::Bond && std::holds_alternative<bool>(each.before);
  };
  const bool hasOtherBonds = std::ranges::any_of(differences, joinsOrLeavesBond);
  for (const auto& difference : differences) {
    // Being seen, or being in a bond, is neither better nor worse. Nor is the bond's own interface that comes
    // or goes with it.
    const bool isOfBondsInterface =
        hasOtherBonds && difference.subject.kind == Part::Kind::Port && !difference.device &&
        (difference.kind == DifferenceKind::Added || difference.kind == DifferenceKind::Missing);
    const bool isNeutral =
        difference.kind == DifferenceKind::Visibility || joinsOrLeavesBond(difference) || isOfBondsInterface;
    const int direction = isNeutral ? 0 : std::visit(Direction{}, difference.before, difference.after);
    if (direction < 0) return Worse;
    if (direction > 0) trend = Better;
    if (direction == 0 && difference.kind != DifferenceKind::Replaced && trend != Better) trend = Changed;
  }
  return trend;
}

}  // namespace topo
