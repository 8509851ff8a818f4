#include "topo/api/job_diagnosis.hpp"

#include "topo/detect/opener.hpp"

namespace topo {

JobReport diagnoseLogs(const LogRequest& request, Remarks& remarks) {
  const auto node = request.against
                        ? std::optional(OpenedNode::open(*request.against, remarks).inventory(remarks))
                        : std::nullopt;
  return diagnoseJob(readLogs(request.inputs, remarks),
                     {node ? &*node : nullptr, request.against.value_or(""), request.ignored}, remarks);
}

}  // namespace topo
