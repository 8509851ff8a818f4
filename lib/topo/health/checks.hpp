// The rules of health, a function for each family.
#pragma once

#include "topo/health/health.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/trim/scope.hpp"

namespace topo {

/// A node under examination.
struct Checkup {
  const Inventory& node;
  const Release& release;
  const HealthOptions& options;
  const Scope& scope;
  Findings& findings;
  const Inventory* expected = nullptr;  ///< a node that the user has called good

  /// A finding has no place in a file.
  template <class... Args>
  Finding& report(Rule rule, fmt::format_string<Args...> message, Args&&... args) const {
    return findings.add(rule, {}, message, std::forward<Args>(args)...);
  }
};

// From the inventory, as far as it knows.
void checkSourcesAnswered(const Checkup& checkup);
void checkDrivers(const Checkup& checkup);
void checkHost(const Checkup& checkup);
void checkVisibility(const Checkup& checkup);
void checkPcieLinks(const Checkup& checkup);
void checkGpuLinks(const Checkup& checkup);
void checkBoards(const Checkup& checkup);
void checkPorts(const Checkup& checkup);
void checkAddresses(const Checkup& checkup);
void checkAddressesDiffer(const Checkup& checkup);
void checkPeersAreAlike(const Checkup& checkup);
void checkDomainsAreAlike(const Checkup& checkup);
void checkCounters(const Checkup& checkup);
void checkTransfers(const Checkup& checkup);
void checkAcs(const Checkup& checkup);
void checkIommu(const Checkup& checkup);

bool hasRdmaForJobs(const Inventory& node);

/// All of those that hosts of one variant share.
void checkDevices(const Checkup& checkup);

/// Makes errors of the warnings about slow and dead links if, all repaired, the node would be so much faster
/// that they cost a quarter. Returns the costs that it has said.
std::vector<PlanCost> raiseCostlyFaults(const Checkup& checkup);

// From the machine.
void checkSourcesAgree(const Checkup& checkup, const Machine& machine);
void checkNetworkSettings(const Checkup& checkup, const Machine& machine, std::span<const Setting> lines,
                          const Settings& settings);
std::vector<FileReport> checkConfiguration(const Checkup& checkup, const Machine& machine);

}  // namespace topo
