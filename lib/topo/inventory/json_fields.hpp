#pragma once

// The keys of the stored inventory, each named once for the reader and the writer. They never change.

#include <array>
#include <concepts>
#include <span>

#include "topo/inventory/inventory.hpp"

namespace topo {

// The names of enumerations, in their order. An empty one stands for null.
inline constexpr std::array<std::string_view, 2> kDialectNames{"nccl", "rccl"};
inline constexpr std::array<std::string_view, 2> kSourceNames{"file", "machine"};
inline constexpr std::array<std::string_view, 4> kIommuNames{"", "off", "passthrough", "translating"};
inline constexpr std::array<std::string_view, 4> kTechnologyNames{"nvlink", "xgmi", "c2c", "hccs"};
inline constexpr std::array<std::string_view, 3> kFarEndNames{"peer", "switch", "cpu"};
inline constexpr std::array<std::string_view, 7> kRoleNames{
    "jobs", "management", "plane", "representor", "switch-management", "bond-member", "data-direct"};
inline constexpr std::array<std::string_view, 5> kAvailabilityNames{"", "hidden", "bonded", "lost",
                                                                    "unknown"};
inline constexpr std::array<std::string_view, 4> kFabricStageNames{"", "not-started", "in-progress",
                                                                   "complete"};
inline constexpr std::array<std::string_view, 5> kBridgePlaceNames{"switch", "root", "data-direct-root",
                                                                   "towards-data-direct", "towards-gpu"};
inline constexpr std::array<std::string_view, 6> kSourceFailureNames{"not-asked", "absent", "no-driver",
                                                                     "mismatch",  "failed", "lost-devices"};
/// The list that holds each kind of device.
inline constexpr std::array<const char*, 5> kDeviceLists{"gpus", "npus", "nics", "switches", "other_devices"};

template <class T, class Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

void visitFields(auto& visitor, Is<NumaNode> auto& node) {
  visitor.plain("numa", node.number);
  visitor.plain("cpus", node.cpus);
  visitor.plain("arch", node.cpu.arch);
  visitor.plain("vendor", node.cpu.vendor);
  visitor.plain("family", node.cpu.family);
  visitor.plain("model", node.cpu.model);
}

void visitFields(auto& visitor, Is<Device> auto& device) {
  visitor.plain("model", device.model);
  visitor.hex("class", device.ids.classCode, 6);
  visitor.hex("vendor", device.ids.vendor, 4);
  visitor.hex("device", device.ids.device, 4);
  visitor.hex("subsystem_vendor", device.ids.subsystemVendor, 4);
  visitor.hex("subsystem_device", device.ids.subsystemDevice, 4);
  visitor.plain("link_generation", device.maximumLink.generation);
  visitor.plain("link_lanes", device.maximumLink.lanes);
  visitor.plain("current_link_generation", device.trainedLink.generation);
  visitor.plain("current_link_lanes", device.trainedLink.lanes);
  visitor.flag("asleep", device.isAsleep);
  visitor.plain("bus_errors", device.busErrors);
  if (device.kind == DeviceKind::Switch) return;
  visitor.named("availability", device.availability, kAvailabilityNames);
  visitor.plain("has_driver", device.hasDriver);
  visitor.plain("driver", device.driver);
  visitor.plain("firmware", device.firmware);
  if (!device.computes()) return;
  visitor.named("iommu", device.iommu, kIommuNames);
  visitor.plain("compute_mode", device.computeMode);
  visitor.plain("memory_mode", device.memoryMode);
  visitor.plain("memory_errors", device.memoryErrors);
}

void visitFields(auto& visitor, Is<Accelerator> auto& accelerator) {
  visitor.plain("dev", accelerator.statedNumber);
  visitor.plain("rank", accelerator.rank);
  visitor.plain("mlopart", accelerator.partition);
  visitor.plain("architecture", accelerator.architecture);
  visitor.plain("capability", accelerator.capability);
  visitor.plain("compute_units", accelerator.computeUnits);
  visitor.plain("hip_features", accelerator.features);
  visitor.plain("ai_cores", accelerator.aiCores);
  visitor.plain("vector_cores", accelerator.vectorCores);
  visitor.plain("simulated_as", accelerator.simulatedAs);
  visitor.plain("unique_id", accelerator.uniqueId);
  visitor.plain("gpudirect", accelerator.gpuDirect);
  visitor.plain("render_node", accelerator.renderNode);
  visitor.plain("device_minor", accelerator.deviceMinor);
  visitor.plain("runtime_order", accelerator.runtimeOrder);
  visitor.plain("links_present", accelerator.linksPresent);
  visitor.plain("links_up", accelerator.linksUp);
  visitor.plain("p2p", accelerator.supportsP2p);
  visitor.plain("busy", accelerator.isBusy);
  visitor.named("fabric_state", accelerator.fabric.stage, kFabricStageNames);
  visitor.plain("fabric_status", accelerator.fabric.status);
  visitor.hex("fabric_health", accelerator.fabric.health, 1);
  visitor.plain("clique", accelerator.clique);
}

void visitFields(auto& visitor, Is<PeerLink> auto& link) {
  visitor.named("type", link.technology, kTechnologyNames);
  visitor.named("to", link.end, kFarEndNames);
  visitor.plain("target", link.target);
  visitor.plain("count", link.count);
  if (link.technology == LinkTechnology::C2c || link.technology == LinkTechnology::Xgmi)
    visitor.plain("megabytes", link.megabytes);
  if (link.technology == LinkTechnology::Hccs) visitor.plain("variety", link.variety);
  if (!visitor.wants(link.oddTarget || link.oddClass)) return;
  visitor.plain("odd_target", link.oddTarget);
  visitor.hex("odd_class", link.oddClass, 6);
}

void visitFields(auto& visitor, Is<Port> auto& port) {
  visitor.plain("name", port.name);
  visitor.plain("port", port.number);
  visitor.plain("dev", port.libraryNumber);
  visitor.plain("up", port.isUp);
  visitor.plain("megabits", port.megabits);
  visitor.plain("link_layer", port.linkLayer);
  visitor.hex("guid", port.guid, 1);
  visitor.plain("gpudirect", port.gpuDirect);
  visitor.plain("can_be_opened", port.canBeOpened);
  visitor.flag("awaits_subnet_manager", port.awaitsManager);
  visitor.texts("saturated_counters", port.saturatedCounters);
  visitor.records("members", port.members);
}

void visitFields(auto& visitor, Is<Interface> auto& member) {
  visitor.plain("name", member.name);
  visitor.plain("up", member.isUp);
  visitor.plain("megabits", member.megabits);
}

void visitFields(auto& visitor, Is<SourceFailure> auto& failure) {
  visitor.named("kind", failure.kind, kSourceFailureNames);
  visitor.plain("source", failure.source);
  visitor.plain("cause", failure.cause);
}

/// Those of the node's own values that have no shape of their own.
void visitFields(auto& visitor, Is<Inventory> auto& node) {
  visitor.plain("guest", node.isGuest);
  visitor.plain("kernel", node.kernel);
  visitor.plain("installed_library", node.library);
  visitor.plain("installed_library_path", node.libraryPath);
  visitor.flag("hides_devices", node.hidesDevices);
  visitor.flag("guesses_links", node.guessesLinks);
  visitor.records("failed_sources", node.failedSources);
  visitor.texts("unread_files", node.unreadFiles);
}

void visitFields(auto& visitor, Is<Bridge> auto& bridge) {
  visitor.plain("busid", bridge.id);
  visitor.plain("acs_redirects", bridge.redirects);
  visitor.plain("from", bridge.accelerator);
  visitor.plain("to", bridge.other);
  visitor.named("place", bridge.place, kBridgePlaceNames);
  visitor.hex("acs_control", bridge.control, 2);
}

}  // namespace topo
