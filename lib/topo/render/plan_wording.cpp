#include "topo/render/plan_wording.hpp"

#include <fmt/format.h>
#include <array>
#include "topo/base/text.hpp"

namespace topo {

std::string jobTitleOf(const Plan& plan) {
  if (plan.hostsInDomain > 1) {
    const int domains = (plan.hosts - 1) / plan.hostsInDomain + 1;
    return fmt::format("all-reduce across {} hosts in {}", plan.hosts, counted(domains, "NVLink domain"));
  }
  return plan.hosts > 1 ? fmt::format("all-reduce across {} hosts", plan.hosts) : "all-reduce on one host";
}

std::string_view nameOf(Transport transport) {
  constexpr std::array<std::string_view, 3> kNames{"P2P", "host memory", "network"};
  return kNames.at(static_cast<std::size_t>(transport));
}

std::string reasonOf(const NetUse& use, const Release& release) {
  switch (use.gpuDirect) {
    case NetUse::GpuDirect::Yes: return "";
    case NetUse::GpuDirect::NotOnGpu: return "the GPU does not offer it";
    case NetUse::GpuDirect::NotOnNet:
      return "the NIC does not offer it: it needs RDMA, and a peer-memory module or DMA-BUF";
    case NetUse::GpuDirect::BeyondLevel: break;
  }
  auto level = release.settings.gpuDirectLevel;
  if (level == PathType::P2c && !release.hasP2cPath) level = PathType::Pxb;
  return fmt::format("{} is beyond NCCL_NET_GDR_LEVEL, which is {}", nameOf(use.type, release),
                     nameOf(level, release));
}

std::string reasonOf(const PairUse& use, const Plan& plan, const Release& release) {
  if (use.transport == Transport::P2p) return "";
  if (use.transport == Transport::Network)
    return use.type == PathType::Dis ? "no path joins them"
                                     : "their NICs are faster than the path between them";
  if (release.settings.disablesP2p && plan.p2pLevel == PathType::Loc) return "P2P is off";
  return fmt::format("{} is beyond NCCL_P2P_LEVEL, which is {}", nameOf(use.type, release),
                     nameOf(plan.p2pLevel, release));
}

std::string reasonOf(const IdlePort& port, const Plan& plan) {
  using enum IdlePort::Reason;
  switch (port.reason) {
    case Down: return "down";
    case NotRdma: return "no RDMA, which other ports have";
    case NotChosen: return "left out";
    case SlowerTwin: return "a faster port has the same GUID";
    case Unreachable: return "no GPU has a path to it";
    case TooNarrow:
      return fmt::format("the widest path from a GPU has {} GB/s, and a channel needs {}",
                         formatNumber(port.bandwidth), formatNumber(plan.speed()));
    case NoGpuDirect: return "the GPU beside it has no GPUDirect to it";
    case OnlyOtherGraphs: return "no ring uses it, but another graph does";
    case Farther: return "every GPU has a nearer or wider one";
    case NotNeeded: break;
  }
  return "the search finds no room for another ring through it";
}

std::string describe(FailureClass::Kind kind, const Release& release) {
  using enum FailureClass::Kind;
  const std::string_view link = release.gpuLink == Tag::Xgmi ? "XGMI link" : "NVLink connection";
  switch (kind) {
    case Nic: return "NIC lost";
    case GpuLink: return fmt::format("{} lost", link);
    case SwitchLink: return "one NVLink lost";
    case GpuDegraded: return "GPU degraded to half width";
    case NicDegraded: return "NIC degraded to half width";
    case SwitchDegraded: return "switch degraded to half width";
    case GpuSlot: return "GPU in a half-width slot";
    case NicSlot: return "NIC in a half-width slot";
    case SwitchSlot: break;
  }
  return "switch in a half-width slot";
}

}  // namespace topo
