// Whether the GPUs and the library can move data without host memory.
#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {

bool hasRdmaForJobs(const Inventory& node) {
  return std::ranges::any_of(node.ports, [](const Port& port) { return port.isRdma() && port.servesJobs(); });
}

void checkTransfers(const Checkup& checkup) {
  const auto& node = checkup.node;
  const auto& release = checkup.release;
  if (lacksP2p(node)) {
    const auto gpus = node.inOrder(DeviceKind::Gpu);
    auto& finding = checkup
                        .report(Rule::NoP2p,
                                "these {} {}GPUs have no peer-to-peer support, so traffic between them must "
                                "go through host memory",
                                gpus.size(), isGamingCard(*gpus.front()) ? "GeForce " : "")
                        .advise("if a job hangs, set NCCL_P2P_DISABLE=1");
    if (boardOf(*gpus.front()) != nullptr)
      finding.note("their board is made for it").severity = Severity::Warning;
  }
  if (!hasRdmaForJobs(node)) return;
  if (node.peerMemory == PeerMemory::None) {
    checkup
        .report(Rule::NoGpuDirect,
                "no peer-memory module is loaded, so there is no GPUDirect RDMA unless DMA-BUF works")
        .note("DMA-BUF leaves no trace to check")
        .severity = Severity::Note;
  } else if (node.peerMemory && !release.sees(*node.peerMemory)) {
    checkup
        .report(Rule::NoGpuDirect,
                "{} will not see the peer-memory module, and has no GPUDirect RDMA unless DMA-BUF works",
                release.title)
        .note("the module shows only in /sys/module, where later releases look");
  }
  if (node.hasDataDirect() && !release.usesDataDirect)
    checkup.report(Rule::NoGpuDirect,
                   "{} does not use the Data Direct paths, so network traffic crosses the CPU",
                   release.title);
}

}  // namespace topo
