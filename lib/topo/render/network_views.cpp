#include "topo/render/network_views.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <map>

#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/render/findings.hpp"
#include "topo/render/findings_json.hpp"
#include "topo/render/host_lists.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

std::size_t unitsOfKind(const Wiring& wiring, Unit::Kind kind) {
  return static_cast<std::size_t>(std::ranges::count(wiring.units, kind, &Unit::kind));
}

std::size_t joinedHostsOf(const Seating& seating) {
  return static_cast<std::size_t>(std::ranges::count(seating.hosts, true, &SeatedHost::hasInventory));
}

/// `25, of 14 to 20 hosts`.
std::string sizesOf(const auto& sets) {
  const auto [least, most] =
      std::ranges::minmax_element(sets, {}, [](const auto& set) { return set.hosts.size(); });
  Count hosts(least->hosts.size(), "host");
  hosts.most = static_cast<std::int64_t>(most->hosts.size());
  return fmt::format("{}, of {}", sets.size(), hosts);
}

std::vector<std::string> seatNamesOf(const HostDesign& design) {
  std::vector<std::string> names;
  names.reserve(design.seats.size());
  for (const auto& seat : design.seats) names.push_back(seat.name);
  return names;
}

/// A line for the designs whose ports are named alike, those with the most ports in all first.
std::vector<std::string> describeHosts(const Network& network) {
  struct Alike {
    std::size_t hosts = 0;
    std::size_t ports = 0;
  };
  std::map<std::string, Alike> byWording;
  for (std::size_t design = 0; design < network.seating.designs.size(); ++design) {
    const auto& own = network.seating.designs[design];
    const auto rails = network.rails.countOf(design);
    const std::string withoutRails = own.seats.size() > 1 ? ", no rails found" : "";
    auto& alike = byWording[fmt::format("{}{}: {}", counted(own.seats.size(), "port"),
                                        rails > 0 ? " on " + counted(rails, "rail") : withoutRails,
                                        listed(seatNamesOf(own), 8))];
    alike.hosts += own.hosts.size();
    alike.ports += own.hosts.size() * own.seats.size();
  }
  std::vector<std::pair<std::string, Alike>> ordered(byWording.begin(), byWording.end());
  std::ranges::stable_sort(ordered, std::greater(), [](const auto& each) { return each.second.ports; });
  std::vector<std::string> lines;
  lines.reserve(ordered.size());
  for (const auto& [wording, alike] : ordered)
    lines.push_back(fmt::format("{} with {}", alike.hosts, wording));
  return lines;
}

std::string describeTier(const Tiers::Tier& tier) {
  const auto ratio = tier.capacity.oversubscription();
  if (!ratio) return std::to_string(tier.switches.size());
  const auto worst = formatNumber(tier.worstOversubscription.value_or(*ratio));
  return fmt::format("{}, with {} Tb/s down and {} up: {}:1{}", tier.switches.size(),
                     formatNumber(tier.capacity.down / 1000), formatNumber(tier.capacity.up / 1000),
                     formatNumber(*ratio), worst == formatNumber(*ratio) ? "" : ", at worst " + worst + ":1");
}

std::string describeChanges(const WiringChanges& changes) {
  using enum WiringChanges::Change::Kind;
  std::vector<std::string> parts;
  for (const auto kind : {Moved, Lost, Slowed, Added}) {
    const auto count = changes.countOf(kind);
    if (count > 0)
      parts.push_back(fmt::format("{} {}", parts.empty() ? counted(count, "cable") : std::to_string(count),
                                  nameOf(kind)));
  }
  return parts.empty() ? "no cable has changed" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string networkAsText(const NetworkReport& report, const Style& style, Remarks& /*remarks*/) {
  Table facts;
  for (auto& [label, text] : factsOf(report)) facts.add({{std::move(label), Ink::Bold}, {std::move(text)}});
  const auto findings = renderNetworkFindings(report, style);
  const auto gaps = renderNetworkGaps(report, style);
  return facts.str(style) + (findings.empty() ? "" : '\n' + findings) + (gaps.empty() ? "" : '\n' + gaps) +
         '\n' + closingOf(report) + '\n';
}

Json namesOfSwitches(const std::vector<UnitId>& switches, const Wiring& wiring) {
  auto names = Json::array();
  for (const auto id : switches) names.push_back(wiring.nameOf(id));
  return names;
}

Json jsonOfCable(std::optional<CableId> id, const Wiring& wiring) {
  if (!id) return {};
  const auto& cable = wiring.cables[*id];
  const auto gigabits = cable.rate.gigabits();
  return {{"from", wiring.nameOf(cable.near)},
          {"to", wiring.nameOf(cable.far)},
          {"gigabits", gigabits > 0 ? Json(gigabits) : Json()}};
}

Json jsonOfNetwork(const Network& network) {
  const auto& wiring = network.wiring;
  const auto& seating = network.seating;
  Json json{{"schema", kJsonSchema},
            {"counts",
             {{"hosts", seating.hosts.size()},
              {"hosts_with_inventory", joinedHostsOf(seating)},
              {"switches", unitsOfKind(wiring, Unit::Kind::Switch)},
              {"idle_switches", network.tiers.idle().size()},
              {"adapters", unitsOfKind(wiring, Unit::Kind::Adapter)},
              {"links", wiring.cables.size()}}}};
  for (const auto* key : {"designs", "tiers", "groups", "nvlink_domains", "diagnostics"})
    json[key] = Json::array();
  for (std::size_t design = 0; design < seating.designs.size(); ++design)
    json["designs"].push_back({{"ports", seatNamesOf(seating.designs[design])},
                               {"rails", network.rails.countOf(design)},
                               {"hosts", seating.namesOf(seating.designs[design].hosts)}});
  for (const auto& tier : network.tiers.all())
    json["tiers"].push_back({{"switches", namesOfSwitches(tier.switches, wiring)},
                             {"gigabits_down", tier.capacity.down},
                             {"gigabits_up", tier.capacity.up},
                             {"oversubscription", orNull(tier.capacity.oversubscription())}});
  for (const auto& [hosts, leaves] : network.groups.all)
    json["groups"].push_back({{"name", Groups::nameOf(json["groups"].size())},
                              {"hosts", seating.namesOf(hosts)},
                              {"leaves", namesOfSwitches(leaves, wiring)}});
  for (const auto& [name, hosts] : network.domains)
    json["nvlink_domains"].push_back({{"name", name}, {"hosts", hosts}});
  return json;
}

std::string networkAsJson(const NetworkReport& report, const Style& /*style*/, Remarks& /*remarks*/) {
  auto json = jsonOfNetwork(report.network);
  for (const auto& finding : report.findings)
    json["diagnostics"]
        .emplace_back(jsonOf(finding.diagnostic))
        .update({{"hosts", finding.hosts},
                 {"range", foldHosts(finding.hosts)},
                 {"switches", finding.switches},
                 {"place", finding.place}});
  if (const auto& changes = report.changes) {
    auto& list = json["changes"] = Json::array();
    for (const auto& [kind, before, now] : changes->all)
      list.push_back({{"kind", nameOf(kind)},
                      {"before", jsonOfCable(before, changes->baseline)},
                      {"now", jsonOfCable(now, report.network.wiring)}});
  }
  json["hosts_to_look_at"] = report.hostsToLookAt();
  json["unreadable"] = jsonOf(report.unreadable);
  return jsonText(withVerdict(std::move(json), report.assessment)) + '\n';
}

std::string networkAsHosts(const NetworkReport& report, const Style& /*style*/, Remarks& /*remarks*/) {
  const auto hosts = report.hostsToLookAt();
  return hosts.empty() ? "" : printable(foldHosts(hosts)) + '\n';
}

std::string networkAsTree(const NetworkReport& report, const Style& /*style*/, Remarks& remarks) {
  return renderSlurmTree(report.network, remarks);
}

std::string networkAsBlocks(const NetworkReport& report, const Style& /*style*/, Remarks& remarks) {
  return renderSlurmBlocks(report.network, remarks);
}

std::string networkAsSvg(const NetworkReport& report, const Style& /*style*/, Remarks& /*remarks*/) {
  return renderNetworkSvg(report);
}

}  // namespace

std::span<const NetworkView> allNetworkViews() {
  static constexpr auto kViews =
      std::to_array<NetworkView>({{.name = "text", .render = networkAsText, .includesFindings = true},
                                  {.name = "json", .render = networkAsJson, .includesFindings = true},
                                  {.name = "hosts", .render = networkAsHosts},
                                  {.name = "slurm", .render = networkAsTree},
                                  {.name = "slurm-block", .render = networkAsBlocks, .needsWiring = false},
                                  {.name = "svg", .render = networkAsSvg}});
  return kViews;
}

std::vector<std::pair<std::string, std::string>> factsOf(const NetworkReport& report) {
  constexpr std::size_t kMostDesigns = 5;
  const auto& network = report.network;
  const auto& seating = network.seating;
  const auto switches = unitsOfKind(network.wiring, Unit::Kind::Switch);
  std::vector<std::pair<std::string, std::string>> facts{
      {"network",
       fmt::format(
           "{}{}, {} {}, {}", counted(seating.hosts.size(), "host"),
           network.hasInventories ? fmt::format(" ({} with an inventory)", joinedHostsOf(seating)) : "",
           switches, switches == 1 ? "switch" : "switches", counted(network.wiring.cables.size(), "link"))}};
  const auto designs = describeHosts(network);
  for (std::size_t design = 0; design < std::min(designs.size(), kMostDesigns); ++design)
    facts.emplace_back(design == 0 ? "hosts" : "", designs[design]);
  if (designs.size() > kMostDesigns)
    facts.emplace_back("", "and " + counted(designs.size() - kMostDesigns, "more design"));
  for (std::size_t tier = 0; tier < network.tiers.all().size(); ++tier)
    facts.emplace_back(Tiers::nounOf(tier, 2), describeTier(network.tiers.all()[tier]));
  if (!network.tiers.idle().empty())
    facts.emplace_back("idle",
                       fmt::format("{}, which no host's traffic crosses", network.tiers.idle().size()));
  if (!network.groups.all.empty()) facts.emplace_back("groups", sizesOf(network.groups.all));
  if (!network.domains.empty()) facts.emplace_back("NVLink domains", sizesOf(network.domains));
  if (report.changes) facts.emplace_back("baseline", describeChanges(*report.changes));
  return facts;
}

std::string renderNetworkFindings(const NetworkReport& report, const Style& style) {
  constexpr std::size_t kMostFindings = 50;
  return firstFew(report.findings, kMostFindings, "", "finding", [&](const NetworkFinding& finding) {
    return renderFinding(finding.diagnostic,
                         finding.hosts.empty() ? finding.place : foldHosts(finding.hosts, kMostNamed),
                         nullptr, style);
  });
}

std::string renderNetworkGaps(const NetworkReport& report, const Style& style) {
  auto gaps = report.assessment.gaps();
  std::erase_if(gaps, [](const Gap& gap) { return gap.kind == Gap::Kind::Unreadable; });
  std::stable_partition(gaps.begin(), gaps.end(), [](const Gap& gap) { return gap.matters; });
  return firstFew(gaps, kMostPerGroup, "", "gap", [&](const Gap& gap) { return gapLine(gap, style); }) +
         renderAbsentHosts(report.unreadable, {}, style);
}

std::string closingOf(const NetworkReport& report) {
  auto counts = countsText(report.assessment.counts());
  if (report.assessment.verdict() == Verdict::Undecided)
    return "could not tell" + (counts.empty() ? "" : " (" + counts + ")");
  if (!counts.empty()) return counts;
  return report.assessment.gaps().empty() ? "no finding" : "no finding in what could be checked";
}

}  // namespace topo
