#include "topo/health/checks.hpp"
#include "topo/inventory/measures.hpp"
#include "topo/inventory/names.hpp"

#include <map>

namespace topo {

// What a job needs of the host itself.
namespace {

void checkDeviceFiles(const Checkup& checkup) {
  const auto& node = checkup.node;
  if (node.hasKfd == false) {
    auto& finding = checkup.report(Rule::DeviceFileMissing, "/dev/kfd is missing, so no job can use the GPUs")
                        .about(DifferenceKind::Kfd);
    if (node.confinement == Confinement::Container)
      finding.note("this container may simply not have been given it").severity = Severity::Warning;
  }
  if (node.hasImexChannel == false)
    checkup
        .report(Rule::DeviceFileMissing,
                "there is no IMEX channel in /dev/nvidia-caps-imex-channels, which a job needs for NVLink "
                "between hosts")
        .about(DifferenceKind::ImexChannel)
        .note("that is by design where Kubernetes gives each pod its own")
        .severity = Severity::Warning;
}

void checkKernelSettings(const Checkup& checkup) {
  const auto& node = checkup.node;
  if (node.balancesNuma == true)
    checkup.report(Rule::NumaBalancing,
                   "kernel.numa_balancing is on, so the kernel moves a job's pages while it runs");
  constexpr std::int64_t kEnoughToLock = 1 << 30;
  if (!hasRdmaForJobs(node) || node.lockedMemory < 0 || node.lockedMemory >= kEnoughToLock) return;
  auto& finding = checkup.report(
      Rule::LockedMemory, "this process may lock only {} of memory, which is too little for RDMA",
      amountText(infoOf(DifferenceKind::LockedMemory).measure, *node.lockedMemory));
  if (node.confinement != Confinement::Job)
    finding.note("a job's limit may be another").severity = Severity::Note;
}

/// NUMA nodes with as many CPUs have as many memory modules, unless one has failed.
void checkNumaMemory(const Checkup& checkup) {
  const auto& node = checkup.node;
  if (node.isGuest == true || checkup.options.ignoredKinds.contains(DifferenceKind::NumaMemory)) return;
  // The firmware and a crash kernel take their share from the first node.
  constexpr std::int64_t kKeptBack = 4LL << 30U;
  const auto& measure = infoOf(DifferenceKind::NumaMemory).measure;
  const auto cpusOf = [](const NumaNode& each) { return each.cpus ? each.cpus->members().size() : 0; };
  std::map<std::size_t, std::int64_t> most;
  for (const auto& each : node.numaNodes)
    most[cpusOf(each)] = std::max(most[cpusOf(each)], each.memory.value_or(0));
  // Some processors give half of their nodes no memory, but none leaves a whole socket without.
  const auto withCpus = std::ranges::count_if(node.numaNodes, cpusOf);
  const auto empty = std::ranges::count_if(
      node.numaNodes, [&](const NumaNode& each) { return cpusOf(each) > 0 && each.memory == 0; });
  const bool mayBeEmpty = 2 * empty >= withCpus && (!node.sockets || std::ssize(*node.sockets) != withCpus);
  for (const auto& each : node.numaNodes) {
    const auto usual = most.at(cpusOf(each));
    if (!each.memory || (each.memory == 0 && mayBeEmpty) || cpusOf(each) == 0 ||
        usual - *each.memory <= kKeptBack || !differBy(measure, usual, *each.memory))
      continue;
    checkup
        .report(Rule::UnlikePeers, "{} has {} of memory where its peers have {}", describe(each),
                amountText(measure, *each.memory), amountText(measure, usual))
        .about(DifferenceKind::NumaMemory);
  }
}

}  // namespace

void checkHost(const Checkup& checkup) {
  if (std::ranges::none_of(checkup.node.devices, &Device::computes)) return;
  checkDeviceFiles(checkup);
  checkKernelSettings(checkup);
  checkNumaMemory(checkup);
}

}  // namespace topo
