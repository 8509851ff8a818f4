// Whether each device has a driver that offers it to this process.
#include <algorithm>

#include <set>
#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peers.hpp"
#include "topo/inventory/roles.hpp"

namespace topo {
namespace {

bool hasRdma(const Inventory& node, const Device& nic) {
  return std::ranges::any_of(node.portsOf(nic), &Port::isRdma) || !nic.otherPorts.empty();
}

/// What the rest of a node says that a device should have.
class OtherDevices {
 public:
  explicit OtherDevices(const Inventory& node)
      : node_(node), hasAccelerators_(std::ranges::any_of(node.devices, &Device::computes)) {
    for (const auto& device : node.devices) {
      if (device.isDescribed()) describedChips_.insert(chipOf(device));
      if (device.kind == DeviceKind::Nic && hasRdma(node, device))
        groupsWithRdma_.insert(peerGroupOf(node, device));
    }
  }

  bool hasAccelerators() const { return hasAccelerators_; }
  bool hasDescribedPeer(const Device& device) const { return describedChips_.contains(chipOf(device)); }
  bool hasPeerWithRdma(const Device& nic) const { return groupsWithRdma_.contains(peerGroupOf(node_, nic)); }

 private:
  const Inventory& node_;
  bool hasAccelerators_;
  std::set<Chip> describedChips_;
  std::set<PeerGroup> groupsWithRdma_;
};

/// A GPU with a display that is of another model than those which compute drives the console.
bool drivesConsole(const Inventory& node, const OtherDevices& others, const Device& device) {
  const auto computes = [&](const Device& other) {
    return other.computes() && other.ids.device != device.ids.device && other.isDescribed();
  };
  return device.kind == DeviceKind::Gpu && device.ids.hasDisplayOutput() &&
         !others.hasDescribedPeer(device) && std::ranges::any_of(node.devices, computes);
}

std::vector<const Device*> devicesThat(const Checkup& checkup, const auto& fits) {
  auto devices = checkup.node.endpoints();
  std::erase_if(devices,
                [&](const Device* device) { return !fits(*device) || !checkup.scope.covers(*device); });
  return devices;
}

/// `GPU 0000:13:00.0 is`, or `3 GPUs (0000:13:00.0, ...) are`. They are of one kind.
std::string subjectOf(const Inventory& node, const std::vector<const Device*>& devices) {
  if (devices.size() == 1) return describe(node, *devices.front()) + " is";
  return fmt::format("{} ({}) are", counted(devices.size(), nameOf(devices.front()->kind)),
                     listedAddresses(devices, 3));
}

void reportPortlessNic(const Checkup& checkup, const OtherDevices& others, const Device& nic) {
  const auto& node = checkup.node;

  const bool shouldHavePorts =
      node.servesJobs(nic) &&
      (others.hasDescribedPeer(nic) || (nic.ids.hasInfiniBandClass() && others.hasAccelerators()));
  if (nic.hasDriver == false) {
    checkup.report(Rule::NoDriver, "{} is on the bus, but has no driver", describe(node, nic))
        .on(nic.id)
        .severity = node.servesJobs(nic) ? Severity::Error : Severity::Warning;
  } else if (nic.availability == Availability::Lost ||
             (nic.availability == Availability::Unknown && shouldHavePorts && others.hasDescribedPeer(nic))) {
    checkup.report(Rule::PortsLost, "{} has a driver, but no port", describe(node, nic)).on(nic.id).severity =
        shouldHavePorts ? Severity::Error : Severity::Warning;
  } else if (node.source == Inventory::Source::File && nic.availability == Availability::Usual) {
    // A file shows a driver only by what it describes.
    checkup.report(Rule::NoDriver, "{} is on the bus, but no driver described it", describe(node, nic))
        .on(nic.id)
        .severity =
        node.servesJobs(nic) && others.hasDescribedPeer(nic) ? Severity::Error : Severity::Warning;
  }
}

/// Its IP interface may outlive an adapter's RDMA device. A file may simply be that of a job over sockets.
bool hasLostRdma(const Inventory& node, const OtherDevices& others, const Device& nic) {
  return nic.kind == DeviceKind::Nic && node.source == Inventory::Source::Machine &&
         others.hasAccelerators() && !hasRdma(node, nic) &&
         (nic.ids.hasInfiniBandClass() || others.hasPeerWithRdma(nic));
}

void reportUndescribedAccelerator(const Checkup& checkup, const OtherDevices& others, const Device& device) {
  const auto& node = checkup.node;
  const auto name = describe(node, device);
  const bool isBare = device.availability == Availability::Usual && !device.accelerator;
  Finding* finding = nullptr;
  if (device.hasDriver == false) {
    finding = &checkup.report(Rule::NoDriver, "{} is on the bus, but has no driver", name);
  } else if (device.driver && !drivesJobs(*device.driver)) {
    finding =
        &checkup.report(Rule::NoDriver, "{} has the driver {}, which no job can use", name, *device.driver);
    if (device.ids.hasDisplayOutput()) finding->severity = Severity::Warning;
  } else if (device.availability == Availability::Lost || (isBare && device.hasDriver == true)) {
    finding = &checkup.report(Rule::GpuLost, "{} is lost: it is on the bus, but its driver does not offer it",
                              name);
  } else if (isBare && node.source == Inventory::Source::File && device.kind == DeviceKind::Gpu) {
    finding = &checkup.report(Rule::NoDriver, "{} is on the bus, but no driver described it", name);
  }
  if (finding == nullptr) return;
  finding->on(device.id);
  if (drivesConsole(node, others, device))
    finding->note("it may only drive the console").severity = Severity::Note;
}

void reportSilentDevice(const Checkup& checkup, const Device& device) {
  const auto& node = checkup.node;
  if (device.computes()) {
    checkup.report(Rule::GpuLost, "{} is lost: it no longer answers on the bus", describe(node, device))
        .on(device.id);
  } else {
    checkup
        .report(Rule::PortsLost, "{} is lost, with {}: it no longer answers", describe(node, device),
                describe(node, node.ports[device.ports.front()]))
        .on(device.id);
  }
}

/// Returns whether no accelerator has a driver, which is then one fault.
bool reportDriverNotLoaded(const Checkup& checkup) {
  const auto accelerators = devicesThat(checkup, [](const Device& device) { return device.computes(); });
  const auto& node = checkup.node;
  const bool isFile = node.source == Inventory::Source::File;
  const auto lacksDriver = [&](const Device* device) {
    return isFile ? !device->accelerator && device->availability == Availability::Usual
                  : device->hasDriver == false;
  };
  if (accelerators.size() < 2 || node.isTemplate() || !std::ranges::all_of(accelerators, lacksDriver))
    return false;
  checkup.report(Rule::NoDriver, "{}: {} on the bus without one",
                 isFile ? "no driver answered" : "the driver is not loaded", subjectOf(node, accelerators));
  return true;
}

void checkRecoveries(const Checkup& checkup) {
  constexpr auto kActions = std::to_array<std::string_view>(
      {"", "", "a reset", "a reboot of the host", "an end to its peer-to-peer traffic", "a drain and a reset",
       "a recovery of its IMEX domain", "a recovery that topo does not know"});
  for (const auto& gpu : checkup.node.devices) {
    if (!gpu.accelerator || !isAskedFor(gpu.accelerator->recovery)) continue;
    checkup
        .report(Rule::GpuNeedsRecovery, "{} needs {}, says its driver", describe(checkup.node, gpu),
                kActions.at(static_cast<std::size_t>(gpu.accelerator->recovery)))
        .on(gpu.id);
  }
}

}  // namespace

void checkDrivers(const Checkup& checkup) {
  const auto& node = checkup.node;
  const bool isDriverAbsent = reportDriverNotLoaded(checkup);
  checkRecoveries(checkup);
  const bool isTemplate = node.isTemplate();
  const OtherDevices others(node);
  for (const auto* device : node.endpoints()) {
    if (device->isHeldForOthers() || isTemplate) continue;
    if (device->isDescribed() && device->availability == Availability::Lost) {
      reportSilentDevice(checkup, *device);
    } else if (device->isDescribed() && hasLostRdma(node, others, *device)) {
      checkup
          .report(Rule::PortsLost, "{} has the interface {}, but no RDMA device", describe(node, *device),
                  node.ports[device->ports.front()].label)
          .on(device->id);
    } else if (!device->isDescribed() && !(device->computes() && isDriverAbsent)) {
      (device->computes() ? reportUndescribedAccelerator : reportPortlessNic)(checkup, others, *device);
    }
  }
  for (const auto kind : {DeviceKind::Gpu, DeviceKind::Npu, DeviceKind::Nic}) {
    const auto held = devicesThat(
        checkup, [&](const Device& device) { return device.kind == kind && device.isHeldForOthers(); });
    if (held.empty()) continue;
    checkup
        .report(Rule::NoDriver, "{} held by {}, for a virtual machine or another program",
                subjectOf(node, held), *held.front()->driver)
        .on(held.front()->id)
        .severity = Severity::Note;
  }
}

void checkVisibility(const Checkup& checkup) {
  const auto& node = checkup.node;
  const auto& unknown = node.unknownAccelerators;
  if (!unknown.empty()) {
    checkup
        .report(Rule::UnknownAccelerator, "{} of a vendor that topo does not know went unchecked: {}",
                counted(unknown.size(), "accelerator"), listedBusIds(unknown))
        .on(unknown.front());
  } else if (std::ranges::none_of(node.devices, &Device::computes)) {
    checkup.report(
        Rule::NoGpu, "{}",
        node.hidesBus ? "the PCI bus is hidden here, and no driver lists a GPU" : "no GPU or NPU was found");
  }
  const bool seesNone = std::ranges::none_of(
      node.devices, [](const Device& device) { return device.computes() && device.isDescribed(); });
  for (const auto kind : {DeviceKind::Gpu, DeviceKind::Npu, DeviceKind::Nic}) {
    const auto hidden = devicesThat(checkup, [&](const Device& device) {
      // An adapter that cannot be opened has a finding of its own.
      return device.kind == kind && device.availability == Availability::Hidden && device.otherPorts.empty();
    });
    if (hidden.empty()) continue;
    auto& finding = checkup.report(Rule::NotVisible, "{} not visible here", subjectOf(node, hidden))
                        .on(hidden.front()->id)
                        .note("a container or a job sees only what it was given");
    if (seesNone && kind != DeviceKind::Nic) finding.severity = Severity::Warning;
  }
}

}  // namespace topo
