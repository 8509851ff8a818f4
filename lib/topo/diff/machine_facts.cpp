#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/diff/ledger.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {
namespace {

std::optional<std::string> iommuModeOf(const Device& device) {
  constexpr std::array kNames{"", "off", "in passthrough mode", "translating"};
  return device.iommu == IommuMode::Unknown
             ? std::nullopt
             : std::optional<std::string>(kNames.at(static_cast<std::size_t>(device.iommu)));
}

void compareFactsOfDevice(Ledger& ledger, const Device& was, const Device& is) {
  const auto compare = [&](DifferenceKind kind, const auto& before, const auto& after) {
    if (differ(before, after)) ledger.add(kind, was, *before, *after);
  };
  // Another model has other firmware as a matter of course.
  if (!differ(was.ids.device, is.ids.device)) compare(DifferenceKind::Firmware, was.firmware, is.firmware);
  compare(DifferenceKind::Mode, ledger.pairing.before().computeModeOf(was),
          ledger.pairing.after().computeModeOf(is));
  compare(DifferenceKind::Mode, was.memoryMode, is.memoryMode);
  compare(DifferenceKind::LinkRate, slowestLinkRate(was), slowestLinkRate(is));
  compare(DifferenceKind::Iommu, iommuModeOf(was), iommuModeOf(is));
  if (was.isDescribed() != is.isDescribed()) return;
  if (!differ(was.ids.device, is.ids.device)) compare(DifferenceKind::DriverName, was.driver, is.driver);
  // Representors come and go with a host's virtual functions.
  if (was.driver && is.driver && was.otherPorts.size() != is.otherPorts.size())
    ledger
        .add(DifferenceKind::OtherPorts, was, std::int64_t{std::ssize(was.otherPorts)},
             std::int64_t{std::ssize(is.otherPorts)})
        .isNote = true;
}

std::optional<std::string> coresOf(const Inventory& node) {
  if (!node.sockets || node.hidesCpus) return std::nullopt;
  std::size_t cores = 0;
  for (const auto& socket : *node.sockets) cores += socket.cores.size();
  return fmt::format("{} in {}", counted(cores, "core"), counted(node.sockets->size(), "socket"));
}

void compareFactsOfHost(Ledger& ledger) {
  const auto compare = [&](DifferenceKind kind, const auto& valueOf) {
    const auto was = valueOf(ledger.pairing.before());
    const auto is = valueOf(ledger.pairing.after());
    if (differ(was, is)) ledger.add({{kind, {}, std::nullopt, *was, *is}});
  };
  compare(DifferenceKind::Kernel, [](const Inventory& node) { return node.kernel; });
  compare(DifferenceKind::Library, [](const Inventory& node) { return node.library; });
  compare(DifferenceKind::Guest, [](const Inventory& node) { return node.isGuest; });
  compare(DifferenceKind::Cores, coresOf);
  compare(DifferenceKind::UnknownAccelerators, [](const Inventory& node) {
    return node.source == Inventory::Source::Machine
               ? std::optional<std::int64_t>(node.unknownAccelerators.size())
               : std::nullopt;
  });
}

/// Bridges are known by their address, or where the addresses have shifted by their turn.
void compareAcs(Ledger& ledger) {
  const auto& before = ledger.pairing.before().bridges;
  const auto& after = ledger.pairing.after().bridges;
  if (!before || !after) return;
  const bool byTurn = ledger.pairing.method() == Pairing::Method::Structure;
  if (byTurn && before->size() != after->size()) return;
  for (auto is = after->begin(); is != after->end(); ++is) {
    const auto was =
        byTurn ? before->begin() + (is - after->begin()) : std::ranges::find(*before, is->id, &Bridge::id);
    if (was == before->end()) continue;
    // Where nothing is redirected, the other bits change nothing.
    const bool differsInBits = was->redirects == true && differ(was->control, is->control);
    if (!differ(was->redirects, is->redirects) && !differsInBits) continue;
    const auto text = [&](const Bridge& bridge) {
      return differsInBits && is->redirects == true ? fmt::format("{:#04x}", *bridge.control)
             : *bridge.redirects                    ? "redirecting"
                                                    : "not redirecting";
    };
    const Part subject{Part::Kind::Device, DeviceKind::Switch, 0, is->id.str(), "bridge " + is->id.str()};
    auto& difference = ledger.add({{DifferenceKind::Acs, subject, is->id, text(*was), text(*is)}});
    // Data Direct, and a GPU that is passed through, need it to redirect.
    const auto* gpu = ledger.pairing.after().deviceAt(is->accelerator);
    const bool shouldBeDirect =
        is->place == Bridge::Place::Switch && gpu != nullptr && !gpu->isHeldForOthers();
    if (shouldBeDirect && differ(was->redirects, is->redirects))
      difference.direction = *is->redirects ? Direction::Worse : Direction::Better;
  }
}

/// A file from detection states `gdr` wherever the machine showed a peer-memory module, so there its absence
/// says that it showed none.
std::optional<bool> showsPeerMemory(const Inventory& node, const Release& release) {
  if (node.peerMemory) return release.sees(*node.peerMemory);
  const auto isDetected = [](const Port& port) {
    return port.device && port.isRdma() && port.guid && port.libraryNumber && port.megabits;
  };
  const auto isDescribedGpu = [](const Device& device) {
    return device.kind == DeviceKind::Gpu && device.accelerator;
  };
  if (std::ranges::none_of(node.ports, isDetected) || std::ranges::none_of(node.devices, isDescribedGpu))
    return std::nullopt;
  if (std::ranges::count(node.ports, false, &Port::gpuDirect) > 0) return std::nullopt;
  return std::ranges::count(node.ports, true, &Port::gpuDirect) > 0;
}

}  // namespace

void compareMachineFacts(Ledger& ledger, const Release& release) {
  const auto& before = ledger.pairing.before();
  const auto& after = ledger.pairing.after();
  for (const auto& was : before.devices) {
    if (const auto* is = ledger.pairing.afterOf(was); is != nullptr && was.isPhysical())
      compareFactsOfDevice(ledger, was, *is);
  }
  compareAcs(ledger);
  compareFactsOfHost(ledger);
  const auto was = showsPeerMemory(before, release);
  const auto is = showsPeerMemory(after, release);
  // In a library's own dump, GPUDirect may come from DMA-BUF.
  if (differ(was, is))
    ledger.add({{DifferenceKind::Gdr, {}, std::nullopt, *was, *is}}).isNote =
        before.isLibrarysDump() != after.isLibrarysDump();
}

}  // namespace topo
