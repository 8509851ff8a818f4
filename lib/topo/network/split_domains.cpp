#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/network/checks.hpp"

namespace topo {

void findSplitDomains(const Network& network, NetworkFindings& findings) {
  if (network.domains.empty()) return;
  std::map<std::string_view, std::size_t> groupOf;
  for (HostId id = 0; id < network.seating.hosts.size(); ++id)
    groupOf.emplace(network.seating.hosts[id].name, network.groups.ofHost[id]);
  std::map<std::string, std::vector<const NvlinkDomain*>> ofFabric;
  for (const auto& domain : network.domains) {
    ofFabric[domain.name.substr(0, domain.name.rfind(':'))].push_back(&domain);
    std::set<std::size_t> groups;
    for (const auto& host : domain.hosts) {
      if (const auto group = groupOf.find(host); group != groupOf.end()) groups.insert(group->second);
    }
    if (groups.size() < 2) continue;
    std::vector<std::string> names;
    names.reserve(groups.size());
    for (const auto group : groups) names.push_back(Groups::nameOf(group));
    findings
        .add(Rule::NetworkDomainSplit, "the hosts of one NVLink domain are in the groups {}", listed(names))
        .hosts = domain.hosts;
  }
  for (const auto& [fabric, cliques] : ofFabric) {
    if (cliques.size() < 2) continue;
    auto& hosts = findings
                      .add(Rule::NetworkDomainSplit, "the NVLink fabric {} is split into {} cliques", fabric,
                           cliques.size())
                      .hosts;
    for (const auto* clique : cliques) hosts.insert(hosts.end(), clique->hosts.begin(), clique->hosts.end());
  }
}

}  // namespace topo
