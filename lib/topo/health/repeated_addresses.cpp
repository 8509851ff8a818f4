#include "topo/health/repeated_addresses.hpp"

#include <algorithm>
#include <map>
#include <set>
#include "topo/base/text.hpp"

namespace topo {

std::vector<JointFinding> findRepeatedAddresses(const std::vector<HostList::Host>& hosts) {
  std::vector<std::pair<IpAddress, std::size_t>> uses;
  std::size_t addressed = 0;
  for (std::size_t host = 0; host < hosts.size(); ++host) {
    const auto before = uses.size();
    for (const auto& port : hosts[host].ports) {
      if (!port.address.isZero()) uses.emplace_back(port.address, host);
    }
    if (uses.size() > before) ++addressed;
  }
  std::sort(uses.begin(), uses.end());
  uses.erase(std::unique(uses.begin(), uses.end()), uses.end());

  std::map<std::vector<std::string>, std::vector<std::string>> addressesOfHosts;
  std::set<std::size_t> repeating;
  for (auto first = uses.begin(), end = first; first != uses.end(); first = end) {
    end = std::find_if(first, uses.end(), [&](const auto& use) { return use.first != first->first; });
    if (end - first == 1) continue;
    std::vector<std::string> names;
    for (auto use = first; use != end; ++use) {
      names.push_back(hosts[use->second].name);
      repeating.insert(use->second);
    }
    addressesOfHosts[std::move(names)].push_back(first->first.str());
  }
  std::vector<JointFinding> findings;
  // Where most hosts repeat addresses, they are on separate networks, or were anonymized one by one.
  if (2 * repeating.size() >= addressed) return findings;
  for (const auto& [names, addresses] : addressesOfHosts) {
    auto finding = findingOf(Rule::AddressRepeated, {},
                             Sentence("these hosts share the RoCE {} {}",
                                      addresses.size() > 1 ? "addresses" : "address", listed(addresses)));
    finding.advise("give each its own, unless they are on separate networks").severity = Severity::Warning;
    findings.push_back({std::move(finding), names});
  }
  return findings;
}

}  // namespace topo
