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

constexpr std::string_view kLockMemory = "let the job lock memory, with ulimit -l unlimited";
constexpr std::string_view kNoNvls = "NVLS could not be set up";
constexpr std::string_view kResetSwitches =
    "reset the GPUs and restart the fabric manager; until then, set NCCL_NVLS_ENABLE=0";
constexpr std::string_view kPortDown = "an RDMA port went down";
constexpr std::string_view kCheckCable =
    "check its cable and its switch port; `topo check` on that host says whether it is back";
constexpr std::string_view kNoPeer = "a rank could not reach another";
constexpr std::string_view kAskPeer =
    "look at what the ranks on that peer printed last; if they were running, check NCCL_SOCKET_IFNAME and "
    "the firewall";
constexpr std::string_view kAtEnd = "a connection within the host was closed, as happens when a job ends";

using enum KnownWarning::Role;

// The first that fits counts.
constexpr auto kKnownWarnings = std::to_array<KnownWarning>({
    {"XML Parse", Stops, kBadFile, kValidateFile},
    {"XML Import", Stops, "the library rejects its graph file",
     "`topo graph-load FILE --topology NODE` shows where"},
    {"XML Topology has wrong version", Stops, kBadFile, kValidateFile},
    {"Attribute ", Stops, "the topology lacks an attribute that the library needs",
     "`topo validate FILE --against live` on that host shows which", " not found"},
    {"Could not find real path of", MayStop,
     "a bus id is missing from sysfs, so the library cannot place that device",
     "mount /sys in the container; `topo validate FILE --against live` finds a topology file's stale bus "
     "ids"},
    {"Could not find a path for pattern", Slows,
     "the search found no ring or tree, and fell back to one slow channel",
     "`topo plan live` on that host names the narrowest link", "", true},
    {"Duplicate GPU detected", Stops, kSameGpu, kBindRanks},
    {"Multiple Ranks are using the same GPU", Stops, kSameGpu, kBindRanks},
    {"P2P is disabled between NVLINK connected GPUs", Slows,
     "GPUs that NVLink joins cannot use it, which points to the hardware", "run `topo check` on that host",
     "", true},
    {"failed to extend /dev/shm", Stops, "/dev/shm is too small",
     "give the container more of it, as with --shm-size=1g"},
    {"Got completion ", OfTransfer, "an RDMA transfer between hosts failed",
     "run `topo check` there, and try the ports with ib_write_bw"},
    {"Call to ibv_modify_qp failed", OfTransfer, "two hosts' RDMA ports could not be connected",
     "try those ports with ib_write_bw; leave ports of another network out of NCCL_IB_HCA, and on RoCE check "
     "NCCL_IB_GID_INDEX"},
    {"Call to ibv_reg_mr", Stops, "memory could not be registered for RDMA",
     "let the job lock memory, with ulimit -l unlimited; if it may already, `topo check` on that host says "
     "whether GPUDirect works"},
    {"Call to ibv_create_", Stops, "no memory could be locked for an RDMA queue", kLockMemory,
     "Cannot allocate memory"},
    {"port error", MayStop, kPortDown, kCheckCable, " event"},
    {"async fatal event", Stops, "an RDMA adapter has failed",
     "read `dmesg` on that host, and run `topo check` there"},
    {"communication fatal error", MayStop, "the network has failed under the job",
     "read `dmesg` on that host, and run `topo check` there"},
    {"libibverbs", Slows, "libibverbs is missing, so there is no RDMA",
     "install rdma-core's libraries in the job's image", " open "},
    {"port active", Harmless, "an RDMA port came up", "", " event"},
    {"client reregistration", Harmless, "the subnet manager has asked a port to register again", "",
     " event"},
    {"GID table change", Harmless, "a port's addresses have changed", "", " event"},
    {"is available but not working", Stops, "NVLink between the hosts does not work without IMEX",
     "start nvidia-imex, and give the job a channel in /dev/nvidia-caps-imex-channels; or set "
     "NCCL_MNNVL_ENABLE=0"},
    {"DEGRADED_BANDWIDTH", Slows, "the NVLink fabric reports reduced bandwidth",
     "read the fabric manager's log, and run `topo check` on that host"},
    {"out of memory'", Stops, "a GPU had no memory left for the library",
     "`topo memory` on that host shows who holds it; see that each rank uses a GPU of its own"},
    {"Failed to bind NVLink SHARP", Stops, kNoNvls, kResetSwitches},
    {"Cuda failure", MayStop, kNoNvls, kResetSwitches, "nvls.cc"},
    {"nvmlDeviceGetHandleByPciBusId() failed", Stops, "a rank cannot see the GPUs of the others on its host",
     "do not confine each task to its own GPU: use --gpus-per-node and not --gpus-per-task, or add "
     "--gpu-bind=none"},
    {"HSA_NO_SCRATCH_RECLAIM=1", Stops, "RCCL refuses to start with this HIP runtime and firmware",
     "set HSA_NO_SCRATCH_RECLAIM=1"},
    {"Invalid value ", Slows, "the library ignores a setting whose value it cannot read",
     "correct the variable that the line names", " for "},
    {"Failed to initialize NET plugin", Harmless, "a network plugin did not start, so the next is tried", ""},
    {"onnect to 127.", Stops, "the ranks try to meet on the loopback interface",
     "leave lo out of NCCL_SOCKET_IFNAME, as in ^lo,docker"},
    {"socketStartConnect", OfPeer, kNoPeer, kAskPeer},
    {"socketPollConnect", OfPeer, kNoPeer, kAskPeer},
    {"Connect to ", OfPeer, kNoPeer, kAskPeer, " failed"},
    {"Connection closed by localRank", Harmless, kAtEnd, ""},
    {"[Service thread] Accept failed", Harmless, kAtEnd, ""},
    {"Could not receive type from localRank", Harmless, kAtEnd, ""},
    {"no socket interface found", Stops, "the ranks have no network interface on which to meet",
     "set NCCL_SOCKET_IFNAME to an interface that is up on that host, or unset it"},
    {"Connection closed by remote peer", OfPeer, "another rank went away",
     "look at what the ranks on that peer printed last"},
    {"Connection reset by peer", OfPeer, "another rank went away",
     "look at what the ranks on that peer printed last"},
    {"Missing \"iommu=pt\"", Slows, "the IOMMU translates the GPUs' transfers, which can slow or hang them",
     "boot with iommu=pt; `topo check` confirms it"},
    {"NUMA auto balancing enabled", Slows, "the kernel moves the job's pages between NUMA nodes",
     "set the sysctl kernel.numa_balancing to 0"},
});

}  // namespace

const KnownWarning* findKnownWarning(std::string_view text) {
  const auto* found = std::ranges::find_if(kKnownWarnings, [&](const KnownWarning& each) {
    return contains(text, each.phrase) && contains(text, each.also);
  });
  return found != kKnownWarnings.end() ? found : nullptr;
}

bool isFormerWarning(std::string_view message) {
  return std::ranges::any_of(kKnownWarnings, [&](const KnownWarning& each) {
    return each.mayBeInfo && message.starts_with(each.phrase);
  });
}

}  // namespace topo
