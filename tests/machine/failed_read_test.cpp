#include <fmt/format.h>

#include "support/run.hpp"

namespace topo::test {
namespace {

/// Even root cannot read a directory as a file.
void makeUnreadable(const FakeMachine& machine, const std::string& path) {
  machine.remove(path);
  machine.makeDirectory(path);
}

TEST_CASE("a file that shapes the result and cannot be read is named, with status 2", "[machine]") {
  for (const std::string path :
       {"sys/bus/pci/devices/0000:14:00.0/class", "sys/class/infiniband/mlx5_1/ports/1/state",
        "sys/class/kfd/kfd/topology/nodes/3/properties", "proc/cpuinfo"}) {
    FakeMachine machine;
    machine.addNode();
    makeUnreadable(machine, path);
    for (const std::string command : {"detect", "check -f line", "snapshot"}) {
      const auto outcome = run(Exit::Trouble, fmt::format("{} --sysroot {}", command, machine.root()));
      CHECK_THAT(outcome.err, says(path.substr(path.rfind('/')) + ": cannot read: Is a directory"));
      CHECK(outcome.out.empty());
    }
  }
}

TEST_CASE("few descriptors give the same result", "[machine]") {
  FakeMachine machine;
  machine.addNode();
  CHECK(shell("ulimit -n 16; topo detect --sysroot .", machine.root()).out == detect(machine).out);
}

}  // namespace
}  // namespace topo::test
