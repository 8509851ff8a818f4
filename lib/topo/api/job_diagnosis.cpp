#include "topo/api/job_diagnosis.hpp"

#include "topo/detect/opener.hpp"
#include "topo/health/caveats.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {

JobReport diagnoseLogs(const LogRequest& request, Remarks& remarks) {
  if (!request.against)
    return diagnoseJob(readLogs(request.inputs, remarks), {.ignored = request.ignored}, remarks);
  const auto node = OpenedNode::open(*request.against, remarks).inventory(remarks);
  const auto caveats = findCaveats(node);
  remarkOnGaps(caveats.gaps, remarks);
  auto report =
      diagnoseJob(readLogs(request.inputs, remarks),
                  {&node, *request.against, request.ignored, caveats.faults, request.release}, remarks);
  report.assessment.addGapsOfAll(caveats.gaps);
  return report;
}

}  // namespace topo
