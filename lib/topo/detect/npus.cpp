#include "topo/detect/npus.hpp"

#include <algorithm>

#include "topo/detect/ascend_soc.hpp"
#include "topo/detect/survey.hpp"

namespace topo {
namespace {

struct Simulation {
  std::string soc;
  CoreCounts cores;
};

std::optional<Simulation> simulate(const Machine& machine, const std::string& name, Remarks& remarks) {
  const auto soc = fullSocName(name);
  // CANN may be installed where topo runs rather than in the tree that it reads.
  for (const auto cores :
       {readPlatformCores(machine, soc), readPlatformCores(Machine::live(), soc), simulatedCores(soc)}) {
    if (cores) return Simulation{soc, *cores};
  }
  remarks.push_back(
      fmt::format("--simulate-soc: no platform file or table entry for {}, so the core counts are the "
                  "runtime's, or unknown "
                  "without one; near names: {}",
                  soc, listed(socsNear(soc))));
  return std::nullopt;
}

void writeNpuLinks(pugi::xml_node element, std::vector<ProbedLink> links) {
  if (childOf(element, Tag::Hccs)) return;
  std::sort(links.begin(), links.end(), [](const auto& a, const auto& b) { return a.target < b.target; });
  for (const auto& link : links) {
    const auto child = append(element, Tag::Hccs);
    if (link.target) set(child, Key::Target, link.target->str());
    if (link.kind != PeerKind::Device)
      set(child, Key::Kind,
          link.kind == PeerKind::Switch ? "switched"
          : link.kind == PeerKind::Sio  ? "sio"
                                        : "ub");
  }
}

}  // namespace

void addNpus(PciTree& tree, const ProbeChoice& probes, const std::optional<std::string>& simulatedSoc,
             Remarks& remarks) {
  const auto simulation = simulatedSoc ? simulate(tree.machine(), *simulatedSoc, remarks) : std::nullopt;
  if (!hasDeviceOf(tree.bus(), kHuaweiVendor)) {
    if (simulatedSoc) remarks.emplace_back("--simulate-soc: the machine has no Ascend device to simulate");
    return;
  }
  ProbeSurvey survey(tree.machine(), probes, remarks);
  survey.askAbout(kHuaweiVendor, [&](const ProbedDevice& npu) { return simulation && npu.model; });
  const auto& known = survey.devices();

  auto npus = known;
  const auto hidden = tree.markHidden(kHuaweiVendor, remarks);
  for (const auto& [id, function] : tree.bus()) {
    if (function.kind() == DeviceKind::Npu && tree.find(id) && !hidden.contains(id))
      npus.try_emplace(id, ProbedDevice{id});
  }
  const bool useIndices = !known.empty() && survey.isNumbered();
  std::int64_t position = 0;
  for (const auto& [id, npu] : npus) {
    const auto element = findOrAppend(tree.placeAccelerator(id, DeviceKind::Npu), Tag::Npu);
    fill(element, Key::Dev, useIndices ? npu.index : position++);
    if (npu.model) fill(element, Key::Soc, *npu.model);
    if (simulation && !(get(element, Key::AiCores) && get(element, Key::VectorCores)))
      set(element, Key::Simulated, simulation->soc);
    fill(element, Key::AiCores,
         simulation    ? simulation->cores.ai
         : npu.aiCores ? npu.aiCores
                       : npu.coresOfChip);
    fill(element, Key::VectorCores, simulation ? simulation->cores.vector : npu.vectorCores);
    writeNpuLinks(element, npu.links.value_or(std::vector<ProbedLink>()));
  }
}

}  // namespace topo
