#include "topo/machine/own_process.hpp"

#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <climits>
#include <vector>

#include "topo/base/error.hpp"
#include "topo/base/file.hpp"

namespace topo {
namespace {

constexpr std::size_t kBitsOfWord = sizeof(unsigned long) * CHAR_BIT;

/// A set of CPUs or nodes as the kernel takes it.
std::vector<unsigned long> kernelMaskOf(const std::vector<unsigned>& members) {
  std::vector<unsigned long> words(CpuSet::kCapacity / kBitsOfWord);
  for (const auto member : members) words.at(member / kBitsOfWord) |= 1UL << (member % kBitsOfWord);
  return words;
}

}  // namespace

CpuSet readOwnCpus() {
  auto words = kernelMaskOf({});
  if (sched_getaffinity(0, CpuSet::kCapacity / CHAR_BIT, reinterpret_cast<cpu_set_t*>(words.data())) != 0)
    throw Error("cannot read this process's CPUs: {}", lastSystemError());
  CpuSet cpus;
  for (unsigned cpu = 0; cpu < CpuSet::kCapacity; ++cpu) {
    if ((words[cpu / kBitsOfWord] >> (cpu % kBitsOfWord) & 1U) != 0) cpus.add(cpu);
  }
  return cpus;
}

void setOwnCpus(const CpuSet& cpus) {
  const auto words = kernelMaskOf(cpus.members());
  if (sched_setaffinity(0, CpuSet::kCapacity / CHAR_BIT, reinterpret_cast<const cpu_set_t*>(words.data())) !=
      0)
    throw Error("cannot bind to the CPUs {}: {}", cpus.list(), lastSystemError());
}

MemoryChoice preferMemoryOf(unsigned numaNode) {
  constexpr unsigned long kMostNodes = 1024;
  int mode = MPOL_DEFAULT;
  if (numaNode >= kMostNodes || syscall(SYS_get_mempolicy, &mode, nullptr, 0UL, nullptr, 0UL) != 0)
    return MemoryChoice::Refused;
  if (mode != MPOL_DEFAULT) return MemoryChoice::KeptUsers;
  const auto words = kernelMaskOf({numaNode});
  return syscall(SYS_set_mempolicy, MPOL_PREFERRED, words.data(), kMostNodes + 1) == 0
             ? MemoryChoice::Made
             : MemoryChoice::Refused;
}

}  // namespace topo
