#include "topo/machine/sysfs/processes.hpp"

#include <algorithm>

namespace topo {

ProcessFacts readProcess(const Machine& machine, std::int64_t pid) {
  const auto directory = "/proc/" + std::to_string(pid);
  ProcessFacts facts{machine.value(directory + "/comm", Need::None).value_or(""), "",
                     machine.value(directory + "/cgroup", Need::None).value_or("")};
  const auto status = machine.value(directory + "/status", Need::None).value_or("");
  const auto words = split(status, " \t\n");
  if (const auto label = std::ranges::find(words, "Uid:"); words.end() - label > 1) {
    const std::string id(label[1]);
    facts.user = machine.ask(Topic::User, id, Need::None).value_or(id);
  }
  return facts;
}

}  // namespace topo
