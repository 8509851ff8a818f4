#include "topo/job/job_log.hpp"

#include <algorithm>
#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/job/tree_inventory.hpp"

namespace topo {

const Evidence* HostLog::signOf(Sign sign) const {
  const auto found = signs.find(sign);
  return found != signs.end() ? &found->second.first : nullptr;
}

std::optional<std::string> HostLog::settingOf(const std::string& variable) const {
  const auto found = settings.find(variable);
  return found != settings.end() && found->second.size() == 1 ? std::optional(found->second.begin()->first)
                                                              : std::nullopt;
}

const DeviceList& HostLog::devices() const {
  return usesOnlySockets() || (networks.empty() && rdmaDevices.names.empty()) ? socketDevices : rdmaDevices;
}

std::map<int, std::string> HostLog::deviceNames() const {
  auto names = virtualDevices;
  const auto& list = devices();
  if (list.variesByProcess) return {};
  for (std::size_t number = 0; number < list.names.size(); ++number)
    names.try_emplace(static_cast<int>(number), list.names[number]);
  return names;
}

const std::pair<const RingResult, Evidence>* HostLog::slowestRing() const {
  const auto slowest =
      std::ranges::min_element(largest.rings, {}, [](const auto& each) { return each.first.bandwidth(); });
  return slowest != largest.rings.end() ? &*slowest : nullptr;
}

bool HostLog::spansHosts() const {
  if (largest.hosts) return largest.hosts > 1;
  if (connections.overNetwork() > 0) return true;
  // The older releases that do not count hosts print no net in the tree of a job on one.
  return largest.tree != nullptr &&
         std::ranges::count(*largest.tree, TreeEntry::Kind::Net, &TreeEntry::kind) > 0;
}

Inventory JobLog::inventoryOfTree(const HostLog& host) const {
  auto node = inventoryOf(*host.largest.tree, host.deviceNames(),
                          isRccl ? Inventory::Dialect::Rccl : Inventory::Dialect::Nccl);
  node.name = host.name;
  return node;
}

std::vector<std::string> portNamesIn(const std::vector<std::string>& devices) {
  std::vector<std::string> names;
  for (const auto& device : devices) {
    for (const auto name : split(device, "+")) names.emplace_back(name);
  }
  return names;
}

std::optional<Release> JobLog::releaseOf(const std::string& version) const {
  try {
    return releaseNamed(fmt::format("{}-{}", isRccl ? "rccl" : "nccl", version));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void LoggedWarning::merge(LoggedWarning other) {
  if (!lines || other.lines.first.order < lines.first.order) std::swap(*this, other);
  lines.count += other.lines.count;
  hasReturnedError = hasReturnedError || other.hasReturnedError;
  hasEndedRank = hasEndedRank || other.hasEndedRank;
  peers.merge(other.peers);
}

const HostLog* JobLog::hostNamed(std::string_view name) const {
  const auto found = std::ranges::lower_bound(hosts, name, naturalLess, &HostLog::name);
  return found != hosts.end() && found->name == name ? &*found : nullptr;
}

const HostLog* JobLog::hostOfRank(int rank) const {
  const HostLog* found = nullptr;
  for (const auto& host : hosts) {
    if (!host.largest.ownRanks.contains(rank)) continue;
    // Only a communicator of all ranks numbers them as the launcher does.
    if (found != nullptr) return nullptr;
    found = &host;
  }
  return found;
}

const CommunicatorLog& JobLog::largestCommunicator() const {
  const auto host = std::ranges::max_element(
      hosts, {}, [](const HostLog& each) { return std::pair(each.largest.ranks, each.largest.hosts); });
  return (host != hosts.end() ? *host : unknownHost).largest;
}

}  // namespace topo
