#include <fmt/ranges.h>
#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/network/disjoint_sets.hpp"
#include "topo/render/host_lists.hpp"
#include "topo/render/network_views.hpp"

namespace topo {
namespace {

std::string slurmNodes(const std::vector<std::string>& hosts) {
  for (const auto& host : hosts) {
    if (!std::ranges::all_of(host, isOfHostName))
      throw Error("\"{}\" cannot be the name of a node in Slurm; name each inventory's file after its host",
                  host);
  }
  return foldHosts(hosts);
}

/// The names of the groups that can reach each other. LLDP shows no uplinks, so all of Ethernet is one
/// island.
std::vector<std::vector<std::string>> islandsOf(const Network& network) {
  const auto& groups = network.groups.all;
  DisjointSets joined(groups.size());
  std::map<std::optional<UnitId>, std::uint32_t> firstInSubnet;
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    for (const auto leaf : groups[group].leaves) {
      const auto subnet = network.wiring.units[leaf].isOnEthernet()
                              ? std::nullopt
                              : std::optional(network.tiers.subnetOf(leaf));
      joined.join(group, firstInSubnet.try_emplace(subnet, group).first->second);
    }
  }
  std::map<std::uint32_t, std::size_t> islandOf;
  std::vector<std::vector<std::string>> islands;
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    const auto [entry, isNew] = islandOf.try_emplace(joined.rootOf(group), islands.size());
    if (isNew) islands.emplace_back();
    islands[entry->second].push_back(Groups::nameOf(group));
  }
  return islands;
}

}  // namespace

std::string renderSlurmTree(const Network& network, Remarks& remarks) {
  const auto& groups = network.groups.all;
  if (groups.empty())
    throw Error(
        "no port could be given to a host, so there are no groups for Slurm; give the hosts' inventories "
        "too");
  std::string out = "# For TopologyPlugin=topology/tree. Each switch stands for the leaves of one group.\n";
  for (std::size_t group = 0; group < groups.size(); ++group)
    out += fmt::format("SwitchName={} Nodes={}\n", Groups::nameOf(group),
                       slurmNodes(network.seating.namesOf(groups[group].hosts)));
  auto islands = islandsOf(network);
  if (const auto& unplaced = network.seating.unplaced; !unplaced.empty()) {
    // Slurm refuses every job that needs a host which the file leaves out.
    out += fmt::format("SwitchName=unplaced Nodes={}\n", slurmNodes(unplaced));
    if (islands.size() == 1) islands.front().emplace_back("unplaced");
  }
  for (std::size_t island = 0; island < islands.size(); ++island)
    out += fmt::format("SwitchName=top{} Switches={}\n", islands.size() > 1 ? std::to_string(island) : "",
                       foldHosts(islands[island]));
  if (islands.size() > 1)
    remarks.push_back(
        fmt::format("no cable joins the {} parts of this network, so each has a root of its own, and no job "
                    "will span them",
                    islands.size()));
  return out;
}

std::string renderSlurmBlocks(const Network& network, Remarks& remarks) {
  if (network.domains.empty())
    throw Error("--format slurm-block makes a block of each NVLink domain, and {}",
                network.hasInventories ? "no two of these hosts share one"
                                       : "only the hosts' inventories name those");
  // Slurm pairs neighbouring lines into larger blocks, so those of one group stand together.
  std::map<std::string_view, std::size_t> groupOf;
  for (HostId id = 0; id < network.seating.hosts.size(); ++id)
    groupOf.emplace(network.seating.hosts[id].name, network.groups.ofHost[id]);
  auto domains = network.domains;
  std::ranges::stable_sort(domains, {}, [&](const NvlinkDomain& domain) {
    for (const auto& host : domain.hosts) {
      if (const auto group = groupOf.find(host); group != groupOf.end()) return group->second;
    }
    return groupOf.size();
  });
  std::string out = "# For TopologyPlugin=topology/block. Each block is one NVLink domain.\n";
  for (std::size_t block = 0; block < domains.size(); ++block)
    out += fmt::format("BlockName=b{} Nodes={}\n", block, slurmNodes(domains[block].hosts));
  const auto [least, most] = std::ranges::minmax_element(
      domains, {}, [](const NvlinkDomain& domain) { return domain.hosts.size(); });
  std::vector<std::size_t> sizes;
  for (std::size_t blocks = 1; blocks <= domains.size(); blocks *= 2)
    sizes.push_back(blocks * least->hosts.size());
  if (least->hosts.size() < most->hosts.size())
    remarks.push_back(fmt::format(
        "the domains have {} to {} hosts, and BlockSizes starts at the least, as Slurm demands before 25.05",
        least->hosts.size(), most->hosts.size()));
  if (!network.hostsOutsideDomains.empty())
    remarks.push_back(fmt::format("{}: in no NVLink domain, and so in no block",
                                  foldHosts(network.hostsOutsideDomains, kMostNamed)));
  return out + fmt::format("BlockSizes={}\n", fmt::join(sizes, ","));
}

}  // namespace topo
