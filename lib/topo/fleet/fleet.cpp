#include "topo/fleet/fleet.hpp"

#include <algorithm>

#include "topo/fleet/host_groups.hpp"

namespace topo {

std::vector<Variant> Fleet::variants() const {
  HostGroups<Ticket, std::size_t> groups;
  for (std::size_t host = 0; host < hosts.size(); ++host)
    groups.add(isPair ? hosts[host].ticket : catalogue.variantOf(hosts[host].ticket), host);
  std::vector<Variant> all;
  all.reserve(groups.size());
  for (const auto& [ticket, members] : groups) all.push_back({*ticket, members});
  std::ranges::sort(all, comesFirst, &Variant::hosts);
  return all;
}

Inventory Fleet::inventoryOf(const Variant& variant) const {
  return isPair ? catalogue.whole(variant.ticket) : catalogue.common(variant.ticket);
}

std::vector<std::string> Fleet::namesOf(const std::vector<std::size_t>& indices) const {
  std::vector<std::string> names;
  names.reserve(indices.size());
  for (const auto index : indices) names.push_back(hosts[index].name);
  return names;
}

std::vector<std::vector<std::string>> Fleet::domains() const {
  HostGroups<std::uint32_t> byDomain;
  for (const auto& host : hosts) {
    if (host.domain != 0) byDomain.add(host.domain, host.name);
  }
  std::vector<std::vector<std::string>> all;
  if (byDomain.size() == 0 || byDomain.commonest().hosts.size() == 1) return all;
  for (const auto& [domain, members] : byDomain) all.push_back(members);
  return all;
}

}  // namespace topo
