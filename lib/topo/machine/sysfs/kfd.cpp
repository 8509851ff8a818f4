#include "topo/machine/sysfs/kfd.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "topo/base/pci_ids.hpp"
#include "topo/machine/sysfs/xgmi.hpp"

namespace topo {
namespace {

constexpr const char* kKfdNodes = "/sys/class/kfd/kfd/topology/nodes";
constexpr const char* kProcesses = "/sys/class/kfd/kfd/proc";
constexpr std::uint64_t kXgmiLinkType = 11;

/// A file of `name number` lines.
class KfdProperties {
 public:
  KfdProperties(const Machine& machine, const std::string& directory, Need need)
      : text_('\n' + machine.value(directory + "/properties", need).value_or("")) {}

  std::optional<std::uint64_t> find(std::string_view name) const {
    auto at = text_.find(name);
    while (at != std::string::npos && (text_[at - 1] != '\n' || text_[at + name.size()] != ' '))
      at = text_.find(name, at + 1);
    if (at == std::string::npos) return std::nullopt;
    const auto rest = std::string_view(text_).substr(at + name.size());
    return parseInteger<std::uint64_t>(trimmed(rest.substr(0, rest.find('\n'))));
  }
  bool isEmpty() const { return text_.size() == 1; }
  std::uint64_t operator[](std::string_view name) const { return find(name).value_or(0); }

 private:
  std::string text_;
};

struct KfdGpu {
  std::string directory;
  std::uint64_t gpuId;
  ProbedDevice facts;
};

ProbedDevice factsOf(const KfdProperties& node) {
  ProbedDevice gpu{BusId::fromLocation(static_cast<std::uint32_t>(node["domain"]),
                                       static_cast<std::uint32_t>(node["location_id"]))};
  if (node["simd_count"] != 0 && node["simd_per_cu"] != 0)
    gpu.computeUnits = node["simd_count"] / node["simd_per_cu"];
  if (const auto version = node["gfx_target_version"]) {
    gpu.model = fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
    gpu.capability = version / 10000 * 10 + version / 100 % 100;
  }
  if (const auto minor = node["drm_render_minor"]) gpu.renderNode = minor;
  if (const auto id = node["unique_id"]) gpu.uniqueId = fmt::format("{:016x}", id);
  return gpu;
}

struct KfdNodes {
  std::map<std::uint64_t, KfdGpu> gpus;  ///< by node number
  int hidden = 0;  ///< a GPU that the control group denies stays listed, and cannot be read
};

KfdNodes readKfdNodes(const Machine& machine) {
  KfdNodes nodes;
  for (const auto& name : machine.list(kKfdNodes)) {
    const auto directory = fmt::format("{}/{}", kKfdNodes, name);
    const auto number = parseInteger<std::uint64_t>(name);
    const auto gpuId = machine.number<std::uint64_t>(directory + "/gpu_id", Need::IfAllowed);
    if (!number || gpuId == 0U) continue;
    const KfdProperties node(machine, directory, Need::IfAllowed);
    if (node.isEmpty()) ++nodes.hidden;
    if (!gpuId) continue;
    if (!node.find("location_id") || node.find("vendor_id").value_or(kAmdVendor) != kAmdVendor) continue;
    nodes.gpus.emplace(*number, KfdGpu{directory, *gpuId, factsOf(node)});
  }
  return nodes;
}

}  // namespace

std::vector<ProbedDevice> readKfdMemory(const Machine& machine) {
  const auto pids = machine.list(kProcesses, Need::None);
  std::map<BusId, ProbedDevice> byDevice;
  const auto gpus = readKfdNodes(machine).gpus;
  for (const auto& [number, gpu] : gpus) {
    const auto id = gpu.facts.id.firstFunction();
    const auto [entry, isNew] = byDevice.try_emplace(id, ProbedDevice{.id = id, .model = gpu.facts.model});
    auto& device = entry->second;
    if (isNew) {
      // Its number in the views, where GPUs and partitions count in bus order.
      device.index =
          std::ranges::count_if(gpus, [&](const auto& other) { return other.second.facts.id < id; });
      device.memoryTotal = machine.number<std::int64_t>(
          fmt::format("/sys/bus/pci/devices/{}/mem_info_vram_total", id.str()), Need::Detail);
      device.memoryUsed = machine.number<std::int64_t>(
          fmt::format("/sys/bus/pci/devices/{}/mem_info_vram_used", id.str()), Need::Detail);
    }
    for (const auto& name : pids) {
      const auto pid = parseInteger(name);
      const auto bytes = machine.number<std::int64_t>(
          fmt::format("{}/{}/vram_{}", kProcesses, name, gpu.gpuId), Need::Detail);
      if (pid && bytes > 0) device.processes.push_back({*pid, bytes});
    }
  }
  std::vector<ProbedDevice> devices;
  devices.reserve(byDevice.size());
  for (auto& [id, device] : byDevice) devices.push_back(std::move(device));
  return devices;
}

bool listsKfdProcesses(const Machine& machine) {
  return machine.ask(Topic::Directory, kProcesses, Need::None).has_value();
}

ProbeReport readKfd(const Machine& machine) {
  if (!machine.exists(kKfdNodes)) return {.failure = "is absent: the amdgpu driver is not loaded"};
  const auto nodes = readKfdNodes(machine);
  const auto& gpus = nodes.gpus;
  ProbeReport report{.hiddenDevices = nodes.hidden};
  for (const auto& [number, gpu] : gpus) {
    auto& device = report.devices.emplace_back(gpu.facts);
    for (const auto& name : machine.list(gpu.directory + "/io_links")) {
      if (!device.links) device.links.emplace();
      const KfdProperties link(machine, gpu.directory + "/io_links/" + name,
                               nodes.hidden > 0 ? Need::IfAllowed : Need::Vital);
      const auto peer = gpus.find(link["node_to"]);
      if (link["type"] != kXgmiLinkType || peer == gpus.end() || peer->first == number) continue;
      if (const auto direct = directXgmiLink(peer->second.facts.id, link["weight"], link["min_bandwidth"],
                                             link["max_bandwidth"]))
        device.links->push_back(*direct);
    }
  }
  return report;
}

}  // namespace topo
