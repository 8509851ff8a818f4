#include "topo/api/checkup.hpp"

namespace topo {

HealthReport checkNode(const OpenedNode& node, const CheckRequest& request, Remarks& remarks) {
  const auto expected = request.expected
                            ? std::optional(OpenedNode::open(*request.expected, remarks).inventory(remarks))
                            : std::nullopt;
  // What detection would remark on, the findings say.
  Remarks saidByFindings;
  const auto inventory = node.inventory(saidByFindings);
  if (inventory.source == Inventory::Source::File) {
    remarks.emplace_back(
        "a topology file does not show ACS, the IOMMU or the library's settings; check the node or a "
        "snapshot for those");
  } else if (node.machine() == nullptr) {
    remarks.emplace_back(
        "an inventory does not show the library's settings or whether its sources agree; check the node or a "
        "snapshot for those");
  }
  return checkHealth(inventory, node.machine(),
                     {request.release, expected ? &*expected : nullptr, request.ignored});
}

}  // namespace topo
