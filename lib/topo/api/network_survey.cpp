#include "topo/api/network_survey.hpp"

namespace topo {

NetworkEvidence readWiring(const std::vector<std::string>& inputs, Remarks& remarks) {
  Fleet unused;
  auto evidence = readNetwork(inputs, unused, remarks);
  requireWiring(evidence, inputs.front());
  return evidence;
}

NetworkReport surveyNetwork(const NetworkRequest& request, Remarks& remarks) {
  Fleet fleet;
  auto evidence = readNetwork(request.inputs, fleet, remarks);
  if (request.needsWiring || fleet.hosts.empty()) requireWiring(evidence, request.inputs.front());
  NetworkOptions options{.ignored = request.ignored};
  if (!request.baseline.empty()) {
    auto earlier = readWiring(request.baseline, remarks);
    options.baseline = {inputName(request.baseline.front()), std::move(earlier.wiring)};
    for (const auto& host : earlier.unreadable)
      evidence.gaps.push_back({Gap::Kind::Damaged, "a part of the baseline", host.message(), true});
  }
  return judgeNetwork(std::move(evidence), fleet, std::move(options));
}

}  // namespace topo
