#include "topo/machine/availability.hpp"

#include <algorithm>

#include "topo/base/vendor.hpp"
#include "topo/machine/sysfs/device_files.hpp"

namespace topo {
namespace {

/// Nothing if the machine does not show its /dev.
std::optional<std::vector<std::string>> listDeviceFilesOf(const Machine& machine, const Vendor& vendor) {
  auto names = vendor.deviceNodes.empty() ? std::nullopt : listDeviceFiles(machine);
  if (names) std::erase_if(*names, [&](const std::string& name) { return !isDeviceFileOf(vendor, name); });
  return names;
}

/// Tells why a library's list of devices is shorter than the bus's. A device that this process may open is
/// lost, and one that it may not is another job's.
class ShortList {
 public:
  ShortList(const Machine& machine, const Vendor& vendor, const ProbeReport& report, std::size_t onBus)
      : machine_(machine),
        vendor_(vendor),
        report_(report),
        onBus_(onBus),
        confinement_(readConfinement(machine)) {}

  /// How many of these devices are lost; nothing if that cannot be told.
  std::optional<std::size_t> countLost(const std::set<BusId>& unlisted) const {
    const auto files = listDeviceFilesOf(machine_, vendor_);
    const auto accesses = accessesOf(unlisted, files.value_or(std::vector<std::string>()));
    if (std::ranges::count(accesses, Access::Unknown) > 0 || !files)
      return countLostWithoutAccess(unlisted.size(), files);
    // A file that is absent was not passed in, or its driver never made it.
    if (std::ranges::count(accesses, Access::Absent) > 0 && !isConfined()) return std::nullopt;
    return std::ranges::count(accesses, Access::Allowed);
  }

 private:
  bool isConfined() const {
    return confinement_ == Confinement::Job || confinement_ == Confinement::Container;
  }

  /// One for each device. Where the driver does not say which file is whose, only their numbers are right.
  std::vector<Access> accessesOf(const std::set<BusId>& unlisted,
                                 const std::vector<std::string>& files) const {
    std::vector<Access> accesses;
    for (const auto id : unlisted) {
      if (const auto minor = vendor_.id == kNvidiaVendor ? readDeviceMinor(machine_, id) : std::nullopt)
        accesses.push_back(readAccess(machine_, fmt::format("{}{}", vendor_.deviceNodes, *minor)));
    }
    if (accesses.size() == unlisted.size()) return accesses;
    accesses.clear();
    auto ofListed = report_.devices.size();
    for (const auto& file : files) {
      const auto access = readAccess(machine_, file);
      if (access == Access::Allowed && ofListed > 0) {
        --ofListed;
      } else {
        accesses.push_back(access);
      }
    }
    // Files may be left over from devices that the node no longer has, so those that are denied count first.
    std::stable_partition(accesses.begin(), accesses.end(),
                          [](Access access) { return access != Access::Allowed; });
    accesses.resize(unlisted.size(), Access::Absent);
    return accesses;
  }

  /// An older snapshot does not say which files could be opened.
  std::optional<std::size_t> countLostWithoutAccess(
      std::size_t unlisted, const std::optional<std::vector<std::string>>& files) const {
    if (confinement_ == Confinement::Job ||
        (files && files->size() < onBus_ && confinement_ != Confinement::None))
      return 0;
    if (report_.lostDevices > 0 || !looksLikeShare()) return unlisted;
    return files || confinement_ == Confinement::None ? std::nullopt : std::optional<std::size_t>(0);
  }

  /// A share is numbered from 0 and is seldom more than half, while a lost device is one of many.
  bool looksLikeShare() const {
    const auto isBeyondCount = [&](const ProbedDevice& device) {
      return device.index >= std::ssize(report_.devices);
    };
    return 2 * report_.devices.size() <= onBus_ && std::ranges::none_of(report_.devices, isBeyondCount);
  }

  const Machine& machine_;
  const Vendor& vendor_;
  const ProbeReport& report_;
  std::size_t onBus_;
  Confinement confinement_;
};

SourceFailure failureOf(const Probe& probe, const std::optional<ProbeReport>& report) {
  using enum SourceFailure::Kind;
  if (!report) return {NotAsked, std::string(probe.title), std::string(kNotAsked)};
  const auto kind =
      probe.readKernel != nullptr || (report->status && report->status == probe.statusWithoutDriver)
          ? NoDriver
      : report->status && report->status == probe.statusOfMismatch ? Mismatch
      : report->isAbsent                                           ? Absent
                                                                   : Failed;
  return {kind, std::string(probe.title), report->failure};
}

/// `probe` is the first that has answered.
void judgeByReport(const Machine& machine, const Probe& probe, std::size_t onBus, Unlisted& unlisted) {
  const auto& report = *machine.report(probe);
  const auto& vendor = vendorWithId(probe.vendor);
  auto lost = static_cast<std::size_t>(report.lostDevices);
  unlisted.hidesAny = report.hiddenDevices > 0;
  // The kernel's files list what is hidden too; a library's list may simply be shorter.
  if (probe.readKernel == nullptr &&
      unlisted.devices.size() > lost + static_cast<std::size_t>(report.hiddenDevices)) {
    const auto found = ShortList(machine, vendor, report, onBus).countLost(unlisted.devices);
    if (!found && lost == 0) {
      unlisted.hidesAny = true;
      unlisted.availability = Availability::Unknown;
      unlisted.failure = {
          SourceFailure::Kind::Failed, std::string(probe.title),
          fmt::format("lists {} of {}, and their files do not tell whether the others are lost or hidden",
                      report.devices.size(), counted(onBus, nameOf(vendor.kind)))};
      return;
    }
    lost = std::max(lost, found.value_or(0));
    unlisted.hidesAny = unlisted.hidesAny || lost < unlisted.devices.size();
  }
  unlisted.availability = unlisted.hidesAny ? Availability::Hidden : Availability::Lost;
  if (lost > 0 && (unlisted.hidesAny || unlisted.devices.empty()))
    unlisted.failure = {SourceFailure::Kind::LostDevices, std::string(probe.title),
                        "cannot reach " + counted(lost, nameOf(vendor.kind))};
}

}  // namespace

Unlisted findUnlisted(const Machine& machine, const PciBus& bus, std::uint32_t vendor) {
  Unlisted unlisted;
  for (const auto& [id, function] : bus) {
    if (function.isAcceleratorOf(vendor)) unlisted.devices.insert(id);
  }
  const auto onBus = unlisted.devices.size();
  const Probe* first = nullptr;
  const Probe* answered = nullptr;
  for (const auto& probe : allProbes()) {
    if (probe.vendor != vendor || probe.use == Probe::Use::Memory || !machine.wasAsked(probe)) continue;
    const auto& report = machine.report(probe);
    if (probe.listsDevices() && first == nullptr) first = &probe;
    if (!report || !report->failure.empty()) continue;
    if (probe.listsDevices() && answered == nullptr) answered = &probe;
    for (const auto& device : report->devices) unlisted.devices.erase(device.id);
  }
  const bool listsAny = unlisted.devices.size() < onBus;
  std::erase_if(unlisted.devices, [&](BusId id) {
    const auto& function = bus.at(id);
    return function.hasVisibleParent() || !drivesJobs(function.driver().value_or(kPassthroughDriver));
  });
  if (answered != nullptr) {
    judgeByReport(machine, *answered, onBus, unlisted);
  } else if (first != nullptr && (listsAny || !unlisted.devices.empty())) {
    unlisted.failure = failureOf(*first, machine.report(*first));
    const auto kind = unlisted.failure->kind;
    // A container without GPUs has neither their library nor their driver's nodes.
    unlisted.hidesAny =
        !listsAny && first->readKernel == nullptr &&
        (kind == SourceFailure::Kind::Absent || kind == SourceFailure::Kind::NoDriver) &&
        readConfinement(machine) == Confinement::Container &&
        listDeviceFilesOf(machine, vendorWithId(vendor)).value_or(std::vector<std::string>()).empty();
    unlisted.availability = unlisted.hidesAny ? Availability::Hidden : Availability::Unknown;
    if (unlisted.hidesAny) unlisted.failure.reset();
  } else {
    unlisted.availability = Availability::Unknown;
  }
  return unlisted;
}

Availability availabilityOfPortlessNic(const Machine& machine, const PciFunction& function) {
  // Another network namespace leaves the directory of the interfaces there, but empty.
  const auto entries = machine.list(function.path());
  if (std::ranges::count(entries, "net") > 0) return Availability::Hidden;
  if (entries.empty() || machine.list("/sys/class/net").empty()) return Availability::Unknown;
  if (!drivesJobs(function.driver().value_or(kPassthroughDriver))) return Availability::Usual;
  const bool mayBeElsewhere = std::ranges::count(entries, "infiniband_verbs") > 0 &&
                              readConfinement(machine) == Confinement::Container;
  return mayBeElsewhere ? Availability::Hidden : Availability::Lost;
}

bool mayHaveDevicesOf(const Machine& machine, const PciBus& bus, std::uint32_t vendor) {
  if (hasDeviceOf(bus, vendor)) return true;
  return vendor == kNvidiaVendor && hidesGpus(bus) &&
         (machine.exists("/dev/nvidiactl") || machine.exists("/dev/dxg"));
}

}  // namespace topo
