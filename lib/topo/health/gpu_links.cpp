// The links between GPUs, and the fabric that they form.
#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {
namespace {

/// A card's links wait for bridges that it may not have, and a guest with part of a board may have them
/// turned off.
bool shouldHaveAllLinksUp(const Inventory& node, const Device& gpu) {
  if (gpu.ids.vendor == kAmdVendor) return true;
  const auto hasSwitchLinks = [&](const Device& other) {
    return other.ids.device == gpu.ids.device && tallyLinks(node, other).toSwitch > 0;
  };
  if (std::ranges::any_of(node.devices, hasSwitchLinks)) return true;
  const auto* board = boardOf(gpu);
  const auto count = static_cast<std::size_t>(std::ranges::count(node.devices, board, boardOf));
  return board != nullptr && count >= board->gpuCounts.front() &&
         (node.isGuest != true || count >= board->gpuCounts.back());
}

void checkLinksAreUp(const Checkup& checkup) {
  const auto& node = checkup.node;
  std::vector<const Device*> faulty;
  for (const auto& gpu : node.devices) {
    if (gpu.showsLinks() && gpu.hasLinksDown() &&
        (gpu.accelerator->linksUp > 0 || shouldHaveAllLinksUp(node, gpu)))
      faulty.push_back(&gpu);
  }
  const auto isDead = [](const Device* gpu) { return gpu->accelerator->linksUp == 0; };
  const auto technologyOf = [](const Device& gpu) {
    return gpu.ids.vendor == kAmdVendor ? LinkTechnology::Xgmi : LinkTechnology::Nvlink;
  };
  if (faulty.size() > 1 && std::ranges::all_of(faulty, isDead)) {
    checkup.report(Rule::GpuLinksDown, "all {} are down on {}, {} among them",
                   countedLinks(*faulty.front()->linksDue(), technologyOf(*faulty.front())),
                   counted(faulty.size(), "GPU"), describe(node, *faulty.front()));
    return;
  }
  const bool isAlikeOnAll = faulty.size() > 2 &&
                            std::ssize(faulty) == std::ranges::count_if(node.devices, &Device::computes) &&
                            std::ranges::all_of(faulty, [&](const Device* gpu) {
                              return tallyLinks(node, *gpu).toSwitch > 0 &&
                                     gpu->accelerator->linksUp == faulty.front()->accelerator->linksUp;
                            });
  for (const auto* gpu : faulty) {
    const auto& facts = *gpu->accelerator;
    auto& finding =
        checkup
            .report(Rule::GpuLinksDown, "{} has {} of its {} down", describe(node, *gpu),
                    *gpu->linksDue() - *facts.linksUp, countedLinks(*gpu->linksDue(), technologyOf(*gpu)))
            .on(gpu->id);
    if (gpu == faulty.front() && isAlikeOnAll)
      finding.note("so has every GPU, which points to a switch that they share");
    if (!shouldHaveAllLinksUp(node, *gpu))
      finding.note("a card may have fewer bridges than it has room for").severity = Severity::Warning;
  }
}

void checkC2cLinksAreUp(const Checkup& checkup) {
  for (const auto& gpu : checkup.node.devices) {
    if (!gpu.accelerator || !gpu.accelerator->hasC2cLinksDown()) continue;
    const auto present = *gpu.accelerator->c2cLinksPresent;
    checkup
        .report(Rule::GpuLinksDown, "{} has {} of its {} down", describe(checkup.node, gpu),
                present - *gpu.accelerator->c2cLinksUp, countedLinks(present, LinkTechnology::C2c))
        .on(gpu.id);
  }
}

void checkFabric(const Checkup& checkup) {
  using enum FabricState::Stage;
  std::map<FabricState, std::vector<const Device*>> byState;
  for (const auto& gpu : checkup.node.devices) {
    if (gpu.accelerator && gpu.accelerator->fabric.stage != Unknown && checkup.scope.covers(gpu))
      byState[gpu.accelerator->fabric].push_back(&gpu);
  }
  for (const auto& [state, gpus] : byState) {
    const auto names = describe(checkup.node, *gpus.front()) +
                       (gpus.size() > 1 ? fmt::format(" and {} more", gpus.size() - 1) : "");
    const auto condition = state.condition();
    if (condition == FabricState::Condition::Unregistered) {
      checkup
          .report(Rule::FabricRegistration, "the fabric manager has not registered {}: that {}", names,
                  state.stage == NotStarted ? "has not started" : "is still in progress")
          .on(gpus.front()->id);
    } else if (condition == FabricState::Condition::Refused) {
      checkup
          .report(Rule::FabricRegistration, "the fabric manager failed to register {}, with status {}", names,
                  *state.status)
          .on(gpus.front()->id);
    } else if (condition == FabricState::Condition::Misconfigured) {
      checkup
          .report(Rule::FabricRegistration, "the NVLink fabric of {} is wrongly configured: {}", names,
                  *state.misconfiguration())
          .on(gpus.front()->id);
    } else if (condition == FabricState::Condition::Unwell) {
      checkup.report(Rule::FabricDegraded, "the NVLink fabric of {} has {}", names, listed(state.ailments()))
          .on(gpus.front()->id);
    }
  }
}

}  // namespace

void checkGpuLinks(const Checkup& checkup) {
  checkFabric(checkup);
  checkLinksAreUp(checkup);
  checkC2cLinksAreUp(checkup);
  // What a share of the GPUs shows of their links depends on which they are.
  if (checkup.node.hidesDevices) return;
  for (const auto& shortfall : findLinkShortfalls(checkup.node)) {
    const auto* device = shortfall.device;
    checkup.report(Rule::GpuLinksFewer, "{}", describe(checkup.node, shortfall)).on(device->id);
  }
}

}  // namespace topo
