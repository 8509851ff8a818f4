#include "topo/job/known_warnings.hpp"

#include <algorithm>
#include <array>

#include "topo/base/text.hpp"

namespace topo {
namespace {

constexpr std::string_view kBadFile = "the library rejects its topology file";
constexpr std::string_view kValidateFile = "`topo validate FILE` shows where, and --fix mends what it can";
constexpr std::string_view kSameGpu = "two ranks use one GPU";
constexpr std::string_view kBindRanks =
    "choose each rank's GPU by its local rank, and start no more ranks on a host than it has GPUs";

constexpr auto kKnownWarnings = std::to_array<KnownWarning>({
    {"XML Parse", Severity::Error, kBadFile, kValidateFile},
    {"XML Import", Severity::Error, "the library rejects its graph file",
     "`topo graph-load FILE --topology NODE` shows where"},
    {"XML Topology has wrong version", Severity::Error, kBadFile, kValidateFile},
    {"Attribute ", Severity::Error, "the topology lacks an attribute that the library needs",
     "`topo validate FILE --against live` on that host shows which"},
    {"Could not find real path of", Severity::Warning,
     "a bus id is missing from sysfs, so the library cannot place that device",
     "mount /sys in the container; `topo validate FILE --against live` finds a topology file's stale bus "
     "ids"},
    {"Could not find a path for pattern", Severity::Warning,
     "the search found no ring or tree, and fell back to one slow channel",
     "`topo plan live` on that host names the narrowest link", true},
    {"Duplicate GPU detected", Severity::Error, kSameGpu, kBindRanks},
    {"Multiple Ranks are using the same GPU", Severity::Error, kSameGpu, kBindRanks},
    {"P2P is disabled between NVLINK connected GPUs", Severity::Warning,
     "GPUs that NVLink joins cannot use it, which points to the hardware", "run `topo check` on that host",
     true},
    {"failed to extend /dev/shm", Severity::Error, "/dev/shm is too small",
     "give the container more of it, as with --shm-size=1g"},
    {"Got completion ", Severity::Error, "an RDMA transfer between hosts failed",
     "run `topo check` on both hosts, and try their ports with ib_write_bw; status 12 means that the peer "
     "did not answer, so see whether it failed first"},
    {"Call to ibv_modify_qp failed", Severity::Error, "two hosts' RDMA ports could not be connected",
     "try those ports with ib_write_bw; leave ports of another network out of NCCL_IB_HCA, and on RoCE check "
     "NCCL_IB_GID_INDEX"},
    {"Call to ibv_reg_mr", Severity::Error, "memory could not be registered for RDMA",
     "let the job lock memory, with ulimit -l unlimited; if it may already, `topo check` on that host says "
     "whether GPUDirect works"},
    {"event : port error", Severity::Warning, "an RDMA port went down",
     "check its cable and its switch port; `topo check` on that host says whether it is back"},
    {"no socket interface found", Severity::Error, "the ranks have no network interface on which to meet",
     "set NCCL_SOCKET_IFNAME to an interface that is up on that host, or unset it"},
    {"Connection closed by remote peer", Severity::Warning,
     "another rank went away, which is usually the consequence of a failure there",
     "look at what the ranks on that peer printed last"},
    {"'out of memory'", Severity::Error, "a GPU had no memory left for the library",
     "`topo memory` on that host shows who holds it; see that each rank uses a GPU of its own"},
    {"Missing \"iommu=pt\"", Severity::Warning,
     "the IOMMU translates the GPUs' transfers, which can slow or hang them",
     "boot with iommu=pt; `topo check` confirms it"},
    {"NUMA auto balancing enabled", Severity::Warning, "the kernel moves the job's pages between NUMA nodes",
     "set the sysctl kernel.numa_balancing to 0"},
});

}  // namespace

const KnownWarning* findKnownWarning(std::string_view message) {
  const auto* found = std::ranges::find_if(
      kKnownWarnings, [&](const KnownWarning& each) { return contains(message, each.phrase); });
  return found != kKnownWarnings.end() ? found : nullptr;
}

bool isFormerWarning(std::string_view message) {
  return std::ranges::any_of(kKnownWarnings, [&](const KnownWarning& each) {
    return each.mayBeInfo && message.starts_with(each.phrase);
  });
}

}  // namespace topo
