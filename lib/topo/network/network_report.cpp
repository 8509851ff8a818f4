#include "topo/network/network_report.hpp"

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/fleet/fleet_assessment.hpp"
#include "topo/network/checks.hpp"

namespace topo {
namespace {

/// XDR splits each cable over four switches, and no whole dump of such a fabric is public.
bool hasPlanes(const Wiring& wiring) {
  const auto isOfPlane = [](const Cable& cable) {
    return cable.rate.lanes == 1 && cable.rate.speed == "XDR";
  };
  const auto isChipOfPlanes = [](const Unit& unit) {
    return unit.isSwitch() && contains(unit.description, ":Q3400");
  };
  return 2 * static_cast<std::size_t>(std::ranges::count_if(wiring.cables, isOfPlane)) >
             wiring.cables.size() ||
         std::ranges::any_of(wiring.units, isChipOfPlanes);
}

/// As `eth_r0_p1` is.
bool isNamedForPlane(const Unit& unit) {
  const auto parts = split(unit.isOnEthernet() ? std::string_view(unit.device) : "", "_");
  return parts.size() > 2 && parts.back().starts_with('p') && parseInteger(parts.back().substr(1)) &&
         parts[parts.size() - 2].starts_with('r');
}

void addGapsOfWiring(const Network& network, std::vector<Gap>& gaps) {
  const auto& wiring = network.wiring;
  std::size_t adapters = 0;
  std::size_t nameless = 0;
  for (UnitId id = 0; id < wiring.units.size(); ++id) {
    adapters += wiring.isAdapterOnSwitch(id) ? 1 : 0;
    nameless += network.isOfNoHost(id) ? 1 : 0;
  }
  if (nameless > 0) {
    const auto why =
        wiring.repeatedNames.empty()
            ? "no description names a host"
            : "no description names a host, or several hosts call themselves " + listed(wiring.repeatedNames);
    gaps.push_back({Gap::Kind::Unplaced, "the rails of " + counted(nameless, "port"),
                    why + (network.hasInventories ? ", and no inventory has such a port for jobs"
                                                  : "; inventories would place the ports"),
                    !network.hasInventories && 2 * nameless > adapters});
  }
  if (adapters == 0 && !wiring.units.empty())
    gaps.push_back({Gap::Kind::Form, "the hosts' cables", "no adapter is on a switch", true});
  if (std::ranges::any_of(wiring.units, isNamedForPlane))
    gaps.push_back({Gap::Kind::Form, "the planes", "each interface is taken for a port of its own"});
}

void sortAndDropRepeats(std::vector<std::string>& names) {
  std::ranges::sort(names, naturalLess);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

}  // namespace

std::vector<std::string> NetworkReport::hostsToLookAt() const {
  std::vector<std::string> hosts;
  for (const auto& finding : findings) {
    if (finding.diagnostic.severity != Severity::Note)
      hosts.insert(hosts.end(), finding.hosts.begin(), finding.hosts.end());
  }
  sortAndDropRepeats(hosts);
  return hosts;
}

JointFindings NetworkReport::jointFindings() const {
  JointFindings joint;
  for (const auto& finding : findings)
    joint.findings.push_back({finding.diagnostic, finding.hosts, finding.hosts.empty() ? finding.place : ""});
  for (const auto& gap : assessment.gaps()) joint.addGap(gap, "network");
  return joint;
}

NetworkReport judgeNetwork(NetworkEvidence evidence, const Fleet& fleet, NetworkOptions options) {
  NetworkReport report{.network = Network(std::move(evidence.wiring), fleet),
                       .unreadable = std::move(evidence.unreadable)};
  const auto& network = report.network;
  NetworkFindings findings{.gaps = std::move(evidence.gaps)};
  Mates mates(network.seating);
  if (hasPlanes(network.wiring)) {
    findings.gaps.push_back({Gap::Kind::Form, "the rails, uplinks and rates",
                             "the fabric has planes, which topo does not judge", true});
  } else {
    findRailFaults(network, mates, findings);
    findAbsentPorts(network, mates, findings);
    findSlowLinks(network, findings);
    findUplinkFaults(network, findings);
  }
  findSplitDomains(network, findings);
  const auto isIgnored = [&](const NetworkFinding& finding) {
    return options.ignored.contains(finding.diagnostic.rule);
  };
  std::erase_if(findings.all, isIgnored);
  if (auto& baseline = options.baseline) {
    report.changes = compareWirings(std::move(baseline->wiring), network.wiring, baseline->name);
    findChangeFaults(network, *report.changes, mates, findings);
    std::erase_if(findings.all, isIgnored);
  }
  addGapsOfWiring(network, findings.gaps);
  if (!network.wiring.units.empty())
    findings.gaps.insert(findings.gaps.end(), network.seating.gaps.begin(), network.seating.gaps.end());

  FindingCounts counts;
  for (auto& finding : findings.all) {
    counts.add(finding.diagnostic.severity);
    sortAndDropRepeats(finding.hosts);
    sortAndDropRepeats(finding.switches);
    report.findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(report.findings, [](const NetworkFinding& a, const NetworkFinding& b) {
    const auto& one = a.diagnostic;
    const auto& other = b.diagnostic;
    if (one.severity != other.severity) return one.severity > other.severity;
    if (a.hosts.empty() != b.hosts.empty()) return b.hosts.empty();
    if (one.rule != other.rule) return one.rule < other.rule;
    return a.hosts.empty() ? naturalLess(a.place, b.place) : naturalLess(a.hosts.front(), b.hosts.front());
  });
  FleetAssessor assessor;
  assessor.add({counts, {}}, {});
  for (auto& gap : findings.gaps) {
    const auto hosts = std::exchange(gap.hosts, {});
    assessor.add({{}, {std::move(gap)}}, hosts);
  }
  assessor.addUnreadable(report.unreadable);
  report.assessment = assessor.finish();
  return report;
}

}  // namespace topo
