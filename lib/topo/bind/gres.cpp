#include "topo/bind/gres.hpp"

#include <algorithm>

#include "topo/bind/visible_gpus.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {
namespace {

/// Slurm refuses a part of a socket, so a NUMA node stands for the whole of its own.
std::optional<std::pair<std::size_t, std::size_t>> coresNear(const Inventory& node, const Device& gpu) {
  auto sockets = *node.sockets;
  std::erase_if(sockets, [](const Socket& socket) { return socket.cores.empty(); });
  // As in hwloc, the sockets follow their lowest CPUs, and not their numbers.
  std::ranges::sort(sockets, {}, [](const Socket& socket) { return socket.cores.front().members(); });
  const auto& cpus = node.nodeOf(gpu).cpus;
  std::vector<std::pair<std::size_t, std::size_t>> near;
  std::size_t first = 0;
  for (const auto& socket : sockets) {
    if (cpus &&
        std::ranges::any_of(socket.cores, [&](const CpuSet& core) { return !(core & *cpus).empty(); }))
      near.emplace_back(first, first + socket.cores.size() - 1);
    first += socket.cores.size();
  }
  return near.size() == 1 ? std::optional(near.front()) : std::nullopt;
}

GresGpu withFile(const Inventory& node, const Device& gpu) {
  const auto facts = gpu.accelerator.value_or(Accelerator());
  if (gpu.computeMode == "MIG")
    throw Error("{} is in MIG mode, whose instances only Slurm's own AutoDetect=nvml describes",
                describe(node, gpu));
  if (gpu.ids.vendor == kNvidiaVendor && facts.deviceMinor)
    return {&gpu, fmt::format("/dev/nvidia{}", *facts.deviceMinor)};
  if (gpu.ids.vendor != kAmdVendor || !facts.renderNode)
    throw Error(
        "the device file of {} is not known, and a wrong one would give a job another's GPU; run this on the "
        "node, "
        "or on a snapshot of it, with NVIDIA's or AMD's driver loaded",
        describe(node, gpu));
  return {&gpu, fmt::format("/dev/dri/renderD{}", *facts.renderNode)};
}

}  // namespace

std::vector<GresGpu> describeForSlurm(const Binder& binder) {
  const auto& node = binder.node();
  requireCores(node);
  if (node.hidesCpus)
    throw Error(
        "some cores are not visible here, and gres.conf needs whole sockets; run lstopo outside any job or "
        "container");
  if (node.hidesDevices)
    throw Error(
        "some GPUs are not visible here, and gres.conf must have all; run this outside any job or container");
  const auto gpus = inRuntimeOrder(binder.gpus());
  std::vector<GresGpu> described;
  for (const auto* gpu : gpus) {
    auto& own = described.emplace_back(withFile(node, *gpu));
    own.cores = coresNear(node, *gpu);
    // Like Slurm's own detection, this counts only direct links: an NVSwitch favours no pair.
    const auto direct = linksToPhysicalPeers(node, node.devices[gpu->physical]);
    for (const auto* other : gpus)
      own.links.push_back(other == gpu                       ? -1
                          : direct.contains(other->physical) ? direct.at(other->physical)
                                                             : 0);
  }
  return described;
}

}  // namespace topo
