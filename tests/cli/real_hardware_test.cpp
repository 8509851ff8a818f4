// A machine with a real GPU, beside what nvidia-smi and NCCL 2.28.9 said on it.

#include "support/fake_machine.hpp"
#include "support/run.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

Outcome onRealGuest(Exit demanded, const std::string& command) {
  return shell(demanded, command, TOPO_SOURCE_DIR "/tests/cases/real/h100-guest");
}

TEST_CASE("a real H100 is described as nvidia-smi describes it, and is healthy", "[cli]") {
  const auto gpu = onRealGuest(Exit::Clean, "topo detect snapshot.json -f inventory").json()["gpus"][0];
  CHECK(gpu["busid"] == "0000:00:06.0");
  CHECK(gpu["cpus"] == "0-15");
  CHECK(gpu["numa"] == 0);
  CHECK(gpu["capability"] == 90);
  CHECK(gpu["current_link_generation"] == 5);
  CHECK(gpu["current_link_lanes"] == 16);
  CHECK(gpu["firmware"] == "96.00.DA.00.0C");
  CHECK(gpu["memory_bytes"].get<std::int64_t>() >> 20 == 81559);
  CHECK(onRealGuest(Exit::Clean, "topo check snapshot.json -f json").json()["verdict"] == "healthy");
}

TEST_CASE("a real guest is planned as NCCL ran on it, and does not differ from NCCL's dump", "[cli]") {
  CHECK_THAT(onRealGuest(Exit::Clean, "topo plan snapshot.json --for nccl-2.28.9").out,
             says("32 rings at 60 GB/s, and runs 64 channels"));
  onRealGuest(Exit::Clean, "topo diff nccl-dump.xml snapshot.json");
  onRealGuest(Exit::Clean, "topo diff snapshot.json nccl-dump.xml");
  onRealGuest(Exit::Clean, "topo detect snapshot.json | topo diff - nccl-dump.xml");
  CHECK_THAT(onRealGuest(Exit::Findings, "sed s/eth0/eth1/ nccl-dump.xml | topo diff snapshot.json -").out,
             says("eth1"));
}

TEST_CASE("lost lanes show in a guest that does not see the port", "[cli]") {
  const auto sound = sourceFile("tests/cases/real/h100-guest/snapshot.json");
  const Scratch fleet;
  fleet.write("a.json", sound);
  fleet.write("b.json", replaced(sound, R"(current_link_width": "16)", R"(current_link_width": "4)"));
  CHECK(shell("topo check . -f json", fleet.root()).json()["degraded"].size() == 1);
  CHECK_THAT(shell(Exit::Findings, "topo diff a.json b.json", fleet.root()).out, says("x4"));
  CHECK_THAT(shell(Exit::Findings, "topo check b.json --expect a.json --strict", fleet.root()).out,
             says("x4"));
}

}  // namespace
}  // namespace topo::test
