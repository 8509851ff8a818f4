// Whether ACS stands between devices that could talk to each other directly.
#include <fmt/ranges.h>

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/names.hpp"
#include "topo/machine/sysfs/acs.hpp"

namespace topo {
namespace {

/// The ACS bits that Data Direct needs on a bridge; nothing on any other bridge.
std::optional<std::uint16_t> dataDirectBits(Bridge::Place place) {
  switch (place) {
    case Bridge::Place::DataDirectRoot: return 0x1c;
    case Bridge::Place::TowardsDataDirect: return 0x19;
    case Bridge::Place::TowardsGpu: return 0x15;
    default: return std::nullopt;
  }
}

enum class AcsState : std::uint8_t {
  Right,
  Redirects,
  RedirectsOnRoot,
  RedirectsForGuest,
  WrongForDataDirect,
  Unknown
};

AcsState stateOf(const Inventory& node, const Bridge& bridge) {
  constexpr std::uint16_t kBitsThatMatter = 0x1d;
  if (const auto bits = dataDirectBits(bridge.place))
    return !bridge.control                                ? AcsState::Unknown
           : (*bridge.control & kBitsThatMatter) == *bits ? AcsState::Right
                                                          : AcsState::WrongForDataDirect;
  if (bridge.redirects != true) return bridge.redirects ? AcsState::Right : AcsState::Unknown;
  if (const auto* gpu = node.deviceAt(bridge.accelerator); gpu != nullptr && gpu->isHeldForOthers())
    return (bridge.control.value_or(0) & kAcsDirectTranslated) != 0 ? AcsState::Right
                                                                    : AcsState::RedirectsForGuest;
  return bridge.place == Bridge::Place::Root ? AcsState::RedirectsOnRoot : AcsState::Redirects;
}

void reportBridges(const Checkup& checkup, AcsState state, const std::vector<const Bridge*>& bridges) {
  constexpr std::size_t kMostNamed = 6;
  const auto& node = checkup.node;
  const auto nameAt = [&](BusId id) {
    const auto* device = node.deviceAt(id);
    return device != nullptr ? describe(node, *device) : id.str();
  };
  std::vector<std::string> ids;
  std::set<BusId> accelerators;
  for (const auto* bridge : bridges) {
    ids.push_back(bridge->id.str());
    accelerators.insert(bridge->accelerator);
  }
  const auto& first = *bridges.front();
  const auto where = fmt::format("{}{} {}", state == AcsState::RedirectsOnRoot ? "root port" : "bridge",
                                 ids.size() > 1 ? "s" : "", listed(ids, kMostNamed));
  const auto others =
      accelerators.size() > 1 ? ", and likewise for " + counted(accelerators.size() - 1, "more GPU") : "";
  auto& finding =
      state == AcsState::WrongForDataDirect
          ? checkup.report(Rule::AcsRedirect, "ACS on {} is not set as the Data Direct path of {} needs{}",
                           where, nameAt(first.accelerator), others)
          : checkup.report(Rule::AcsRedirect,
                           "ACS on {} redirects traffic between {} and {} through the {}{}", where,
                           nameAt(first.accelerator), nameAt(first.other),
                           state == AcsState::RedirectsOnRoot ? "IOMMU" : "CPU", others);
  finding.on(first.id);
  if (ids.size() > kMostNamed) finding.note("the bridges are {}", fmt::join(ids, " "));
  if (state == AcsState::WrongForDataDirect)
    finding.advise(
        "do not turn ACS off: set it to 0x1c on the root port, 0x19 towards the Data Direct function and "
        "0x15 towards the GPU, as rdma_topo does");
  if (state == AcsState::RedirectsForGuest)
    finding.advise(
        "ACS has to stay on for devices that are passed through: turn on Direct Translated P2P on these "
        "bridges, and ATS on the NIC");
}

}  // namespace

void checkAcs(const Checkup& checkup) {
  const auto& node = checkup.node;
  if (!node.bridges || (lacksP2p(node) && !hasRdmaForJobs(node))) return;
  std::map<AcsState, std::vector<const Bridge*>> byState;
  for (const auto& bridge : *node.bridges) {
    if (checkup.scope.covers(bridge.accelerator) && checkup.scope.covers(bridge.other))
      byState[stateOf(node, bridge)].push_back(&bridge);
  }
  for (const auto& [state, bridges] : byState) {
    if (state != AcsState::Right && state != AcsState::Unknown) reportBridges(checkup, state, bridges);
  }
  const auto accelerators = std::ranges::count_if(node.devices, &Device::computes);
  if (node.isGuest == true && (accelerators > 1 || (accelerators == 1 && hasRdmaForJobs(node)))) {
    checkup.report(Rule::AcsRedirect, "this is a guest, where the host's ACS cannot be seen")
        .note("check the host too")
        .severity = Severity::Note;
  } else if (byState.contains(AcsState::Unknown)) {
    checkup
        .report(Rule::AcsRedirect, "ACS is unknown on {} between GPUs and their NICs or peers",
                counted(byState[AcsState::Unknown].size(), "bridge"))
        .note("only root can read it")
        .severity = Severity::Note;
  }
}

}  // namespace topo
