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
