#include "topo/render/report/work_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/fleet/fleet_assessment.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/render/findings.hpp"
#include "topo/render/report/host_rows.hpp"

namespace topo {
namespace {

void addFirstDetails(Json& details, const auto& items, const auto& textOf) {
  constexpr std::size_t kMost = 8;
  for (std::size_t i = 0; i < std::min(items.size(), kMost); ++i)
    details.push_back(printable(textOf(items[i])));
  if (items.size() > kMost)
    details.push_back(fmt::format("and {} more; --format json lists all", items.size() - kMost));
}

Json pageFaultOf(const FleetHealth::Shared& shared) {
  const auto& finding = shared.diagnostic;
  auto details = Json::array();
  if (!shared.file.empty())
    details.push_back(fmt::format("in {}:{}", printable(shared.file), finding.position.line));
  addFirstDetails(details, shared.otherWordings, [](const FleetHealth::Wording& other) {
    return fmt::format("on {}: {}", rangeText(other.hosts), other.sentence.text());
  });
  for (const auto& note : finding.notes) details.push_back(printable(note));
  addFirstDetails(details, finding.nameplates, [](const Nameplate& plate) { return describe(plate); });
  const auto& rule = infoOf(finding.rule);
  const bool takesCure = finding.fix.empty() && finding.severity != Severity::Note;
  return {{"message", printable(finding.message())},
          {"rule", rule.name},
          {"advice", takesCure ? std::string(rule.cure) : printable(finding.fix)},
          {"details", std::move(details)}};
}

using SharedByPlace = HostGroups<std::string, const FleetHealth::Shared*>;

SharedByPlace findingsByPlace(const FleetHealth& health, const auto& fits) {
  SharedByPlace byPlace;
  for (const auto& shared : health.findings) {
    if (fits(shared.diagnostic)) byPlace.add(rangeText(shared.hosts) + printable(shared.place), &shared);
  }
  return byPlace;
}

Json pageItemOf(const SharedByPlace::Group& place) {
  auto faults = Json::array();
  for (const auto* shared : place.hosts) faults.push_back(pageFaultOf(*shared));
  return {{"severity", nameOf(place.hosts.front()->diagnostic.severity)},
          {"range", *place.key},
          {"faults", std::move(faults)}};
}

void addUnreadItem(Json& items, const std::vector<std::string>& hosts, std::string_view message,
                   Json details) {
  if (hosts.empty()) return;
  const Json fault{{"message", message},
                   {"rule", infoOf(Rule::NotChecked).name},
                   {"advice", "see that the host is up, and collect its inventory again"},
                   {"details", std::move(details)}};
  items.push_back({{"severity", nameOf(Verdict::Undecided)},
                   {"range", rangeText(hosts)},
                   {"faults", Json::array({fault})}});
}

void addUnreadItems(Json& items, const FleetHealth& health) {
  addUnreadItem(items, hostsWith(Gap::Kind::Silent, health.assessment), "did not answer", Json::array());
  std::vector<std::string> unreadable;
  unreadable.reserve(health.unreadable.size());
  for (const auto& host : health.unreadable) unreadable.push_back(host.name);
  auto causes = Json::array();
  addFirstDetails(causes, health.unreadable, [](const UnreadableHost& host) { return host.message(); });
  addUnreadItem(items, unreadable, "could not be read", std::move(causes));
}

}  // namespace

Json workListOf(const FleetHealth& health, const std::vector<CostLine>& costs) {
  std::map<std::string_view, double> mostLost;
  for (const auto& cost : costs) {
    for (const auto& host : cost.hosts) mostLost[host] = std::max(mostLost[host], cost.shareLost.value_or(0));
  }
  std::multimap<std::pair<Severity, double>, Json, std::greater<>> ordered;
  for (const auto& place : findingsByPlace(health, isWork)) {
    const auto& worst = *place.hosts.front();
    // Wrong results are worth nothing, however fast they come.
    double lost = worst.diagnostic.rule == Rule::JobWrongResults ? 1 : 0;
    for (const auto& host : worst.hosts) lost = std::max(lost, mostLost[host]);
    ordered.emplace(std::pair(worst.diagnostic.severity, lost), pageItemOf(place));
  }
  auto items = Json::array();
  auto item = ordered.begin();
  for (; item != ordered.end() && item->first.first == Severity::Error; ++item)
    items.push_back(std::move(item->second));
  addUnreadItems(items, health);
  for (; item != ordered.end(); ++item) items.push_back(std::move(item->second));
  return items;
}

Json noteListOf(const FleetHealth& health) {
  const auto isNote = [](const Finding& each) {
    return each.severity == Severity::Note && each.rule != Rule::NotChecked;
  };
  auto items = Json::array();
  for (const auto& place : findingsByPlace(health, isNote)) items.push_back(pageItemOf(place));
  return items;
}

}  // namespace topo
