#include <algorithm>

#include "topo/loader/reading.hpp"
#include "topo/validate/checks.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

void notePinnedDevs(const FileUnderCheck& subject) {
  const auto& devices = subject.inventory.devices;
  const auto isPinned = [](const Device& device) {
    return device.kind == DeviceKind::Gpu && device.accelerator && device.accelerator->statedNumber > 0;
  };
  const auto pinned = std::ranges::find_if(devices, isPinned);
  if (pinned == devices.end()) return;
  subject.findings
      .add(Rule::DevPinned, subject.origins.accelerators[pinned->index]->spanOf(Key::Dev),
           "with dev on its GPUs, this file suits only jobs that see all of them")
      .advise(
          "for a container or job with fewer, use what plain `topo detect` writes, or `topo trim "
          "--template`");
}

void checkKeptRanks(const FileUnderCheck& subject) {
  const auto elements = subject.file.outline.elements();
  const auto isGpu = [](const Element& element) { return element.is(Tag::Gpu); };
  if (std::ranges::count_if(elements, isGpu) < 2) return;
  for (const auto& gpu : elements) {
    // Without gdr, such a copy is rejected.
    if (!isGpu(gpu) || !gpu.has(Key::Rank) || !gpu.has(Key::Gdr)) continue;
    const auto* marked = &gpu;
    while (marked != nullptr && marked->text(Key::Keep) != "1") marked = marked->parent;
    if (marked == nullptr) continue;
    subject.findings
        .add(Rule::RankPinned, marked->spanOf(Key::Keep),
             "this mark pins rank {} on {}, so a job across hosts fails", gpu.text(Key::Rank),
             describe(*gpu.parent))
        .advise("remove the mark, or the GPU's rank");
    return;
  }
}

/// NVLink domains of several hosts are built with NVIDIA's own Arm CPUs.
void noteUnhashedCpus(const FileUnderCheck& subject) {
  for (const auto* cpu : subject.origins.numaNodes) {
    if (cpu->has(Key::HostHash) || readCpuMake(subject.release, *cpu) != CpuMake::Arm) continue;
    subject.findings
        .add(Rule::HostHashAbsent, cpu->span,
             "before 2.27, this file is unfit for a job across hosts that share an NVLink domain")
        .note("{} adds no host_hash to a cpu that the file lists, so it cannot tell the hosts' trees apart",
              subject.release.title);
    return;
  }
}

}  // namespace

void checkPortability(const FileUnderCheck& subject) {
  if (!subject.merge.detects()) return;
  if (subject.release.devFollowsBusOrder && subject.merged == nullptr) notePinnedDevs(subject);
  if (subject.release.detectsPerRank) checkKeptRanks(subject);
  if (!subject.release.hashesListedCpus) noteUnhashedCpus(subject);
}

}  // namespace topo
