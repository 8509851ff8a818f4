#include <algorithm>
#include <map>

#include "topo/detect/ascend_soc.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peers.hpp"
#include "topo/validate/hardware.hpp"

namespace topo {
namespace {

class NpuChecker {
 public:
  NpuChecker(const Inventory& node, const Locator& locate, Findings& findings)
      : node_(node), locate_(locate), findings_(findings) {
    for (const auto& device : node.devices) {
      if (device.kind == DeviceKind::Npu && device.accelerator) npus_.push_back(&device);
    }
  }

  void run() {
    for (const auto* npu : npus_) checkCores(*npu);
    // The PCI device id tells at least the family.
    if (!reportMinority([](const Device& npu) { return npu.accelerator->architecture.value_or(""); }))
      reportMinority(
          [](const Device& npu) { return npu.ids.device ? fmt::format("{:#06x}", *npu.ids.device) : ""; });
    for (const auto* npu : npus_) checkBothWays(*npu);
  }

 private:
  Span spanOf(const Device& npu) const { return locate_(npu, Aspect::Accelerator); }

  void checkCores(const Device& npu) {
    const auto& facts = *npu.accelerator;
    // Simulated counts are the simulated SoC's, and may come from a platform file newer than the table.
    if (facts.simulatedAs || !facts.architecture) return;
    const auto known = knownCores(*facts.architecture);
    const auto fits = [&](const CoreCounts& cores) {
      return facts.aiCores.value_or(cores.ai) == cores.ai &&
             facts.vectorCores.value_or(cores.vector) == cores.vector;
    };
    if (known.empty() || std::ranges::any_of(known, fits)) return;
    const auto stated = [](std::optional<std::int64_t> count) {
      return count ? std::to_string(*count) : "unknown";
    };
    findings_
        .add(Rule::NpuCores, spanOf(npu), "{} has {} AI and {} vector cores, but an {} has {} and {}",
             describe(node_, npu), stated(facts.aiCores), stated(facts.vectorCores), *facts.architecture,
             known.front().ai, known.front().vector)
        .on(npu.id);
  }

  /// Returns whether the chips are mixed.
  bool reportMinority(std::string (*modelOf)(const Device&)) {
    std::map<std::string, std::size_t> counts;
    for (const auto* npu : npus_) ++counts[modelOf(*npu)];
    counts.erase("");
    if (counts.size() < 2) return false;
    const auto usual = std::max_element(counts.begin(), counts.end(), [](const auto& a, const auto& b) {
                         return a.second < b.second;
                       })->first;
    for (const auto* npu : npus_) {
      const auto model = modelOf(*npu);
      if (model.empty() || model == usual) continue;
      findings_
          .add(Rule::NpuMixed, spanOf(*npu), "the chips are mixed: {} is {}, where others are {}",
               describe(node_, *npu), model, usual)
          .on(npu->id);
    }
    return true;
  }

  void checkBothWays(const Device& npu) {
    for (const auto& link : npu.accelerator->links) {
      if (!link.peer) continue;
      const auto& peer = node_.devices[*link.peer];
      if (!peer.accelerator || std::ranges::count(peer.accelerator->links, npu.index, &PeerLink::peer) > 0)
        continue;
      findings_
          .add(Rule::LinkOneWay, spanOf(npu), "{} lists a link to {}, which lists none back",
               describe(node_, npu), peer.address)
          .as(Severity::Error, LoadResult::Loads)
          .on(npu.id);
    }
  }

  const Inventory& node_;
  const Locator& locate_;
  Findings& findings_;
  std::vector<const Device*> npus_;
};

}  // namespace

void checkNpus(const Inventory& node, const Locator& locate, Findings& findings) {
  NpuChecker(node, locate, findings).run();
}

}  // namespace topo
