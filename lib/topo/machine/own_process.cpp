#include "topo/machine/own_process.hpp"

#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <climits>
#include <vector>

#include "topo/base/error.hpp"
#include "topo/base/file.hpp"
#include "topo/base/text.hpp"
#include "topo/machine/machine.hpp"

namespace topo {
namespace {

constexpr std::size_t kBitsOfWord = sizeof(unsigned long) * CHAR_BIT;

/// A set of CPUs or nodes as the kernel takes it.
std::vector<unsigned long> kernelMaskOf(const std::vector<unsigned>& members) {
  std::vector<unsigned long> words(CpuSet::kCapacity / kBitsOfWord);
  for (const auto member : members) words.at(member / kBitsOfWord) |= 1UL << (member % kBitsOfWord);
  return words;
}

std::optional<CpuSet> readCpusOf(pid_t process) {
  auto words = kernelMaskOf({});
  if (sched_getaffinity(process, CpuSet::kCapacity / CHAR_BIT, reinterpret_cast<cpu_set_t*>(words.data())) !=
      0)
    return std::nullopt;
  CpuSet cpus;
  for (unsigned cpu = 0; cpu < CpuSet::kCapacity; ++cpu) {
    if ((words[cpu / kBitsOfWord] >> (cpu % kBitsOfWord) & 1U) != 0) cpus.add(cpu);
  }
  return cpus;
}

}  // namespace

CpuSet readOwnCpus() {
  const auto cpus = readCpusOf(0);
  if (!cpus) throw Error("cannot read this process's CPUs: {}", lastSystemError());
  return *cpus;
}

bool hasFewerCpusThanLauncher(std::string_view variable) {
  const auto machine = Machine::live();
  const auto fileOf = [&](pid_t process, const char* name) {
    return machine.ask(Topic::File, fmt::format("/proc/{}/{}", process, name), Need::None).value_or("");
  };
  auto ancestor = getppid();
  while (ancestor > 0 && contains('\0' + fileOf(ancestor, "environ"), '\0' + std::string(variable) + '=')) {
    ancestor = parseInteger(valueAfter(fileOf(ancestor, "status"), "PPid:")).value_or(0);
  }
  const auto launchers = ancestor > 0 ? readCpusOf(ancestor) : std::nullopt;
  return launchers && readOwnCpus().members().size() < launchers->members().size();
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
