#include "topo/job/run_hosts.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

namespace topo {
namespace {

/// As nccl-tests and the libraries print a host.
std::string_view withoutDomain(std::string_view host) {
  return host.substr(0, host.find('.'));
}

}  // namespace

RunHosts::RunHosts(const Fleet& fleet, const std::vector<FleetDesign>& designs)
    : designCount_(designs.size()) {
  for (std::size_t design = 0; design < designs.size(); ++design) {
    for (const auto host : designs[design].hosts) {
      const auto& name = fleet.hosts[host].name;
      members_.emplace(withoutDomain(name), Member{&name, design});
    }
  }
}

const RunHosts::Member* RunHosts::memberNamed(std::string_view name) const {
  const auto [first, end] = members_.equal_range(withoutDomain(name));
  const auto exact = std::find_if(first, end, [&](const auto& each) { return *each.second.name == name; });
  if (exact != end) return &exact->second;
  return std::distance(first, end) == 1 ? &first->second : nullptr;
}

std::map<std::string_view, std::size_t> RunHosts::designsOfHosts(const std::vector<TestRun>& runs) const {
  std::map<std::string_view, std::vector<const TestRun*>> runsOfHost;
  for (const auto& run : runs) {
    for (const auto& host : run.hosts) runsOfHost[host].push_back(&run);
  }
  std::map<std::string_view, std::size_t> designOfHost;
  std::deque<std::string_view> reached;
  const auto reach = [&](std::string_view host, std::size_t design) {
    if (designOfHost.emplace(host, design).second) reached.push_back(host);
  };
  for (const auto& [host, own] : runsOfHost) {
    if (const auto* member = memberNamed(host)) reach(host, member->design);
  }
  std::set<const TestRun*> followed;
  for (; !reached.empty(); reached.pop_front()) {
    for (const auto* run : runsOfHost.at(reached.front())) {
      if (!followed.insert(run).second) continue;
      for (const auto& partner : run->hosts) reach(partner, designOfHost.at(reached.front()));
    }
  }
  return designOfHost;
}

void RunHosts::identify(std::vector<TestRun>& runs) const {
  for (auto& run : runs) {
    for (const auto& host : std::exchange(run.hosts, {}))
      run.hosts.emplace(members_.count(withoutDomain(host)) < 2 ? withoutDomain(host) : host);
  }
  const auto designOfHost = designsOfHosts(runs);
  for (auto& run : runs) {
    for (const auto& host : run.hosts) {
      if (const auto known = designOfHost.find(host); known != designOfHost.end())
        run.designs.insert(known->second);
    }
    if (run.hosts.empty() && designCount_ == 1) run.designs.insert(0);
  }
}

}  // namespace topo
