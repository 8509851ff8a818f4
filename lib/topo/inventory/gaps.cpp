#include "topo/inventory/gaps.hpp"

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/slow_links.hpp"

namespace topo {
namespace {

std::vector<const Device*> physicalDevicesThat(const Inventory& node, const auto& fits) {
  std::vector<const Device*> found;
  for (const auto& device : node.devices) {
    if (device.isPhysical() && fits(device)) found.push_back(&device);
  }
  return found;
}

/// `GPU 0000:13:00.0`, or `3 devices (0000:13:00.0, ...)`.
std::string namesOf(const Inventory& node, const std::vector<const Device*>& devices) {
  if (devices.size() == 1) return describe(node, *devices.front());
  return fmt::format("{} ({})", counted(devices.size(), "device"), listedAddresses(devices, 3));
}

void addGapsOfSources(const Inventory& node, std::vector<Gap>& gaps) {
  using enum SourceFailure::Kind;
  for (const auto& [kind, source, cause] : node.failedSources) {
    const auto why = fmt::format("{} {}", source, cause);
    if (kind == Absent || kind == Failed) gaps.push_back({Gap::Kind::Source, "the GPUs", why, true});
    if (kind == NotAsked) gaps.push_back({Gap::Kind::Source, "the GPUs' links and state", why});
  }
  for (const auto& file : node.unreadFiles) gaps.push_back({Gap::Kind::File, file.path, file.cause, true});
}

void addGapsOfDevices(const Inventory& node, std::vector<Gap>& gaps) {
  const auto hidden = physicalDevicesThat(
      node, [](const Device& device) { return device.availability == Availability::Hidden; });
  if (!hidden.empty() || (node.hidesDevices && node.failedSources.empty()))
    gaps.push_back({Gap::Kind::Hidden, hidden.empty() ? "some partitions" : namesOf(node, hidden),
                    "a container or a job sees only what it was given"});
  if (node.hidesCpus)
    gaps.push_back({Gap::Kind::Hidden, "the cores", "a container or a job sees only what it was given"});
  if (node.hidesBus)
    gaps.push_back({Gap::Kind::Hidden, "the PCIe links, and any GPU that no driver lists",
                    "the PCI bus is hidden here"});
  const auto held = physicalDevicesThat(node, [](const Device& device) { return device.isHeldForOthers(); });
  if (!held.empty())
    gaps.push_back(
        {Gap::Kind::Hidden, namesOf(node, held), "a virtual machine or another program has the use"});
  const auto uncaptured = physicalDevicesThat(node, [&](const Device& device) {
    return node.source == Inventory::Source::Machine && device.computes() && !device.accelerator &&
           !device.hasDriver && device.availability == Availability::Usual;
  });
  if (!uncaptured.empty())
    gaps.push_back({Gap::Kind::Source, namesOf(node, uncaptured), "the capture does not show the driver"});
  if (const auto& unknown = node.unknownAccelerators; !unknown.empty())
    gaps.push_back({Gap::Kind::Vendor,
                    fmt::format("{} ({})", counted(unknown.size(), "accelerator"), listedBusIds(unknown)),
                    "topo does not know the vendor"});
  const auto unparsed = physicalDevicesThat(node, [](const Device& device) {
    return device.accelerator && device.accelerator->unknownMetrics && !device.accelerator->linksUp;
  });
  if (!unparsed.empty())
    gaps.push_back(
        {Gap::Kind::Source, "the XGMI links of " + namesOf(node, unparsed),
         fmt::format("the driver's gpu_metrics {} is newer than topo, and AMD SMI did not tell; install that",
                     *unparsed.front()->accelerator->unknownMetrics),
         true});
  const auto asleep = physicalDevicesThat(
      node, [&](const Device& device) { return device.isAsleep && leadsToJobDevice(node, device); });
  if (!asleep.empty())
    gaps.push_back(
        {Gap::Kind::Asleep,
         fmt::format("the PCIe {} of {}", asleep.size() > 1 ? "links" : "link", namesOf(node, asleep)),
         "a device that is asleep is not woken to be read"});
}

void addGapOfAcs(const Inventory& node, std::vector<Gap>& gaps) {
  if (!node.bridges) return;
  const auto isUnknown = [](const Bridge& bridge) { return !bridge.redirects; };
  if (node.isGuest == true && std::ranges::any_of(node.devices, &Device::computes)) {
    gaps.push_back({Gap::Kind::Rights, "ACS", "a guest cannot see the host's"});
  } else if (std::ranges::any_of(*node.bridges, isUnknown)) {
    gaps.push_back({Gap::Kind::Rights, "ACS", "only root can read it"});
  }
}

}  // namespace

std::vector<Gap> gapsOf(const Inventory& node) {
  if (node.isTemplate())
    return {{Gap::Kind::Template, "drivers, ports and GPU links",
             "this is a template, which says nothing of them"}};
  std::vector<Gap> gaps;
  addGapsOfSources(node, gaps);
  addGapsOfDevices(node, gaps);
  addGapOfAcs(node, gaps);
  if (node.source == Inventory::Source::File)
    gaps.push_back({Gap::Kind::Form, "ACS, the IOMMU, firmware, error counts and settings",
                    "a topology file does not show them; give the node or a snapshot"});
  return gaps;
}

std::vector<Gap> harmless(std::vector<Gap> gaps) {
  for (auto& gap : gaps) gap.matters = false;
  return gaps;
}

}  // namespace topo
