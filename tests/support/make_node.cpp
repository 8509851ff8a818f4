// Writes the tests' AMD node as a tree, for the scripts that drive other programs.

#include <cstdio>
#include <cstdlib>

#include "support/fake_machine.hpp"

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: topo_make_node DIRECTORY HOST_NAME GPUS\n", stderr);
    return 2;
  }
  topo::test::FakeMachine machine(argv[1]);
  machine.addNode(topo::test::kAmdGpu, std::stoi(argv[3]));
  machine.addCores(2);
  machine.write("proc/sys/kernel/hostname", std::string(argv[2]) + '\n');
  return 0;
}
