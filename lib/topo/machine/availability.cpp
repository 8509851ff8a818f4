#include "topo/machine/availability.hpp"

#include <algorithm>

#include "topo/base/vendor.hpp"

namespace topo {
namespace {

/// Whether the process was given fewer devices than the machine has. Nothing if neither its /dev nor its
/// confinement is known.
std::optional<bool> isGivenFewer(const Machine& machine, const Vendor& vendor, std::size_t onBus) {
  const auto confinement = machine.ask(Topic::Confinement);
  if (confinement == "none" || confinement == "job") return confinement == "job";
  if (vendor.deviceNodes.empty() || !machine.ask(Topic::Directory, "/dev", Need::Detail))
    return confinement ? std::optional(true) : std::nullopt;
  const auto nodes = std::ranges::count_if(machine.list("/dev", Need::Detail), [&](std::string_view name) {
    return name.starts_with(vendor.deviceNodes) && parseInteger(name.substr(vendor.deviceNodes.size()));
  });
  return static_cast<std::size_t>(nodes) < onBus;
}

/// A container numbers its devices from 0 and is seldom given more than half, while a lost device is one of
/// many.
bool looksLikeShare(const ProbeReport& report, std::size_t onBus) {
  const auto isBeyondCount = [&](const ProbedDevice& device) {
    return device.index >= std::ssize(report.devices);
  };
  return 2 * report.devices.size() <= onBus && std::ranges::none_of(report.devices, isBeyondCount);
}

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
  const auto lost = static_cast<std::size_t>(report.lostDevices);
  unlisted.hidesAny = report.hiddenDevices > 0;
  // The kernel's files list what is hidden too; a library's list may simply be shorter.
  if (!unlisted.hidesAny && probe.readKernel == nullptr && unlisted.devices.size() > lost)
    unlisted.hidesAny =
        isGivenFewer(machine, vendor, onBus).value_or(lost == 0 && looksLikeShare(report, onBus));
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
    unlisted.hidesAny = !listsAny && first->readKernel == nullptr &&
                        (kind == SourceFailure::Kind::Absent || kind == SourceFailure::Kind::NoDriver) &&
                        machine.ask(Topic::Confinement) == "container" &&
                        isGivenFewer(machine, vendorWithId(vendor), 1) == true;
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
  const bool mayBeElsewhere =
      std::ranges::count(entries, "infiniband_verbs") > 0 && machine.ask(Topic::Confinement) == "container";
  return mayBeElsewhere ? Availability::Hidden : Availability::Lost;
}

}  // namespace topo
