#include "topo/api/checkup.hpp"

#include "topo/fleet/host_range.hpp"

namespace topo {
namespace {

auto withOptions(const CheckRequest& request, Remarks& remarks, const auto& check) {
  const auto expected = request.expected
                            ? std::optional(OpenedNode::open(*request.expected, remarks).inventory(remarks))
                            : std::nullopt;
  auto options = request.options;
  options.expected = expected ? &*expected : nullptr;
  return check(options);
}

}  // namespace

void CheckRequest::ignore(std::string_view name) {
  if (const auto kind = findDifferenceKind(name)) {
    options.ignoredKinds.insert(*kind);
  } else {
    options.ignored.insert(ruleNamed(name).rule);
  }
}

HealthReport checkNode(const OpenedNode& node, const CheckRequest& request, Remarks& remarks) {
  if (!request.expectedHosts.empty())
    throw Error("--hosts names the hosts of a fleet, and {} is one node", node.name());
  return withOptions(request, remarks, [&](const HealthOptions& options) {
    // What detection would remark on, the findings say.
    Remarks saidByFindings;
    auto inventory = node.inventory(saidByFindings);
    if (inventory.source == Inventory::Source::File) {
      remarks.emplace_back(
          "a topology file does not show ACS, the IOMMU or the library's settings; check the node or a "
          "snapshot for those");
    } else if (node.machine() == nullptr) {
      remarks.emplace_back(
          "an inventory does not show the library's settings or whether its sources agree; check the node or "
          "a snapshot for those");
    }
    auto report = checkHealth(inventory, node.machine(), options);
    report.node = std::make_shared<const Inventory>(std::move(inventory));
    return report;
  });
}

FleetHealth checkFleet(NodeOrFleet& fleet, const CheckRequest& request, Remarks& remarks) {
  return withOptions(request, remarks, [&](const HealthOptions& options) {
    FleetChecker checker(options);
    const auto hosts = fleet.readHosts(checker);
    remarks.insert(remarks.end(), hosts.remarks.begin(), hosts.remarks.end());
    return checker.conclude(hosts, expandHosts(request.expectedHosts));
  });
}

}  // namespace topo
