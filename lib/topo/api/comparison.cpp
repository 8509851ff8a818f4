#include "topo/api/comparison.hpp"

#include "topo/detect/opener.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/host_range.hpp"

namespace topo {

FleetReport compareFleet(const FleetRequest& request, Remarks& remarks,
                         const std::function<void(std::size_t)>& progress) {
  const auto expected = expandHosts(request.expectedHosts);
  std::optional<Baseline> baseline;
  if (request.baseline) {
    const auto node = OpenedNode::open(*request.baseline, remarks);
    baseline = {node.name(), withUnplacedAsInFile(node.inventory(remarks))};
  }
  Fleet fleet;
  readFleet(fleet, request.inputs, progress);
  if (fleet.unreadable.empty() && expected.empty() && fleet.hosts.size() < (baseline ? 1U : 2U)) {
    throw Error("nothing to compare: found {}; give two or more, or --baseline",
                counted(fleet.hosts.size(), "host"));
  }
  auto report = groupFleet(fleet, baseline ? &*baseline : nullptr, request.options);
  findSilentHosts(report, expected);
  return report;
}

}  // namespace topo
