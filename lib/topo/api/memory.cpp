#include "topo/api/memory.hpp"

#include "topo/machine/source/snapshot.hpp"

namespace topo {

MemoryReport findHoldersOn(const OpenedNode& node, Remarks& remarks) {
  const auto* machine = node.machine();
  if (machine == nullptr || dynamic_cast<const Snapshot*>(machine->source().get()) != nullptr) {
    throw Error("{}: {} records no processes or memory; use live, or a directory that holds sys/ and proc/",
                node.name(), machine != nullptr ? "a snapshot" : "this file");
  }
  auto report = findHolders(*machine);
  for (const auto& gap : report.gaps) remarks.push_back(describe(gap));
  return report;
}

Decomposition decomposeTrace(const std::string& path, Instant instant, Remarks& remarks) {
  auto result = decompose(readTrace(path, remarks), instant);
  if (instant.kind == Instant::Kind::Time &&
      (instant.time < result.firstTime || instant.time > result.lastTime)) {
    remarks.push_back(fmt::format("--at {} lies outside the trace, which runs from {} to {}", instant.time,
                                  result.firstTime, result.lastTime));
  }
  return result;
}

}  // namespace topo
