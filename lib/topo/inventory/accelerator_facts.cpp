#include "topo/inventory/accelerator_facts.hpp"

#include <algorithm>

#include "topo/base/error.hpp"
#include "topo/base/vendor.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/machine/sysfs/device_files.hpp"
#include "topo/machine/sysfs/gpu_metrics.hpp"
#include "topo/machine/sysfs/nameplates.hpp"
#include "topo/machine/sysfs/wear.hpp"

namespace topo {
namespace {

/// From this share of its time a GPU keeps its link at full speed.
constexpr std::int64_t kBusyPercent = 50;

/// Calls `visit` with each accelerator and what a probe that detection asked says of it.
void forEachReport(Inventory& node, const Machine& machine, const auto& visit) {
  for (auto& device : node.devices) {
    const auto* vendor = vendorOf(device.ids);
    for (const auto& probe : allProbes()) {
      // A GPU that the bus does not show has no ids.
      if (!device.accelerator || (vendor != nullptr && probe.vendor != vendor->id) ||
          !machine.wasAsked(probe))
        continue;
      const auto& report = machine.report(probe);
      if (!report) continue;
      const auto found = std::ranges::find(report->devices, device.id, &ProbedDevice::id);
      if (found != report->devices.end()) visit(device, *found);
    }
  }
}

/// Whether its own link, or that of a bridge which leads to it alone, runs below its maximum.
bool isBehindLowLink(const Inventory& node, const Device& gpu) {
  for (const auto* each = &gpu; each != nullptr && leadsToOneGpu(node, *each); each = node.parentOf(*each)) {
    if (each->hasTrainedLow()) return true;
  }
  return false;
}

/// An AMD GPU reports eight links, of which only as many are wired as the board's table has. A virtual
/// function reports all as down.
void addXgmiStates(const Inventory& node, Device& gpu, std::int64_t up, std::int64_t down) {
  auto& facts = *gpu.accelerator;
  if (up == 0 || facts.linksPresent) return;
  facts.linksUp = static_cast<int>(up);
  facts.linksPresent = static_cast<int>(std::max(up, std::min(up + down, tallyLinks(node, gpu).total())));
}

void addProbedState(const Inventory& node, Device& device, const ProbedDevice& probed) {
  auto& facts = *device.accelerator;
  if (!device.firmware) device.firmware = probed.firmware;
  if (!device.computeMode) device.computeMode = probed.mode;
  if (!device.memoryErrors) device.memoryErrors = probed.uncorrectedErrors;
  if (!device.correctedMemoryErrors) device.correctedMemoryErrors = probed.correctedErrors;
  if (!device.memory) device.memory = probed.memoryTotal;
  if (!device.serial) device.serial = unlessPlaceholder(probed.serial);
  if (probed.clique) facts.clique = probed.clique;
  if (probed.busyPercent && isBehindLowLink(node, device)) facts.isBusy = probed.busyPercent >= kBusyPercent;
  if (probed.peersWithoutP2p) {
    const auto peers =
        std::ranges::count_if(node.devices, [](const Device& each) { return each.accelerator.has_value(); }) -
        1;
    facts.supportsP2p = probed.peersWithoutP2p < peers;
  }
  if (probed.fabricState >= 1 && probed.fabricState <= 3)
    facts.fabric = {static_cast<FabricState::Stage>(*probed.fabricState), probed.fabricStatus,
                    probed.fabricHealth};
  if (probed.c2cPresent) {
    facts.c2cLinksPresent = static_cast<int>(*probed.c2cPresent);
    facts.c2cLinksUp = static_cast<int>(probed.c2cCount.value_or(0));
  }
  // NVML's numbers follow the enumeration's.
  if (probed.recovery >= 0)
    facts.recovery = *probed.recovery > 5 ? Recovery::Other : static_cast<Recovery>(*probed.recovery + 1);
  if (probed.linksPresent && probed.linksUp && device.ids.vendor == kAmdVendor) {
    addXgmiStates(node, device, *probed.linksUp, *probed.linksPresent - *probed.linksUp);
  } else if (probed.linksPresent && probed.linksUp) {
    facts.linksPresent = static_cast<int>(*probed.linksPresent);
    facts.linksUp = static_cast<int>(*probed.linksUp);
  }
  for (auto& link : facts.links) {
    if (link.megabytes || !link.target || !probed.links) continue;
    const auto same = std::ranges::find(*probed.links, link.target, &ProbedLink::target);
    if (same != probed.links->end()) link.megabytes = same->megabytes;
  }
}

void addAmdgpuState(const Inventory& node, Device& gpu, const PciFunction& function, const Machine& machine) {
  gpu.memory = machine.number<std::int64_t>(function.path() + "/mem_info_vram_total", Need::Detail);
  // These reads would wake it.
  if (function.isAsleep()) return;
  gpu.blockErrors = readBlockErrors(machine, function);
  if (const auto memory = std::ranges::find_if(gpu.blockErrors, &BlockErrors::isMemory);
      memory != gpu.blockErrors.end()) {
    gpu.memoryErrors = memory->notCorrected();
    gpu.correctedMemoryErrors = memory->corrected;
  }
  if (const auto pages = readBadPages(function)) {
    gpu.badPages = pages->all;
    gpu.badPagesInUse = pages->inUse;
  }
  if (const auto states = gpu.accelerator->links.empty() ? std::nullopt : readXgmiStates(function, machine)) {
    addXgmiStates(node, gpu, states->up, states->down);
    gpu.accelerator->unknownMetrics = states->unknownFormat;
  }
  if (!isBehindLowLink(node, gpu)) return;
  if (const auto load = machine.number(function.path() + "/gpu_busy_percent", Need::Detail))
    gpu.accelerator->isBusy = load >= kBusyPercent;
}

/// ROCm numbers the GPUs as the kernel's driver lists them.
void addRuntimeFacts(Inventory& node, const Machine& machine) {
  for (auto& device : node.devices) {
    if (!device.accelerator || !device.id) continue;
    if (device.ids.vendor == kNvidiaVendor)
      device.accelerator->deviceMinor = readDeviceMinor(machine, *device.id);
    if (device.ids.vendor != kAmdVendor) continue;
    const auto& report = machine.report(probeNamed("kfd"));
    if (!report) continue;
    const auto found = std::ranges::find(report->devices, device.id, &ProbedDevice::id);
    if (found != report->devices.end()) device.accelerator->runtimeOrder = found - report->devices.begin();
  }
}

}  // namespace

void addPartitionFacts(Inventory& node, const Machine& machine) {
  forEachReport(node, machine, [](Device& device, const ProbedDevice& probed) {
    if (probed.renderNode) device.accelerator->renderNode = probed.renderNode;
  });
  const auto modeIn = [&](const std::string& path) { return unlessEmpty(machine.value(path, Need::Detail)); };
  for (auto& device : node.devices) {
    if (device.kind != DeviceKind::Gpu || !device.isPhysical() || !device.id) continue;
    const auto directory = "/sys/bus/pci/devices/" + device.id->firstFunction().str();
    device.computeMode = modeIn(directory + "/current_compute_partition");
    device.memoryMode = modeIn(directory + "/current_memory_partition");
  }
}

void addAcceleratorStates(Inventory& node, const PciBus& bus, const Machine& machine) {
  addRuntimeFacts(node, machine);
  for (auto& device : node.devices) {
    const auto function =
        device.accelerator && device.isPhysical() && device.id && device.ids.vendor == kAmdVendor
            ? bus.find(*device.id)
            : bus.end();
    if (function != bus.end()) addAmdgpuState(node, device, function->second, machine);
  }
  addProbedStates(node, machine);
}

void addProbedStates(Inventory& node, const Machine& machine) {
  forEachReport(node, machine, [&](Device& device, const ProbedDevice& probed) {
    addProbedState(node, device, probed);
    if (probed.fabricState > 3)
      node.failedSources.push_back(
          {SourceFailure::Kind::Failed, "NVML",
           fmt::format("returned the fabric state {} for GPU {}, which topo does not know",
                       *probed.fabricState, device.address)});
    if (!probed.linkRefusal) return;
    device.availability = Availability::Unknown;

    node.failedSources.push_back(
        {SourceFailure::Kind::Failed, "NVML",
         fmt::format("does not tell the links of GPU {}: {}", device.address, *probed.linkRefusal)});
  });
}

}  // namespace topo
