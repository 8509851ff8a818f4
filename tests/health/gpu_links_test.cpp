#include "support/run.hpp"

#include <fmt/format.h>

#include "support/reported_gpus.hpp"

namespace topo::test {
namespace {

TEST_CASE("every part of the fabric's health mask counts", "[health]") {
  ReportedGpus node;
  const auto check = [&](Exit exit, int state, int mask) {
    node[0].update({{"fabric_state", state}, {"fabric_status", 0}, {"fabric_health", mask}});
    return node.check(exit, "-f line");
  };
  CHECK(check(Exit::Clean, 3, 0x11aa) == "ok\n");
  CHECK_THAT(check(Exit::Findings, 3, 0x4aa), says("is wrongly configured: no partition"));
  CHECK_THAT(check(Exit::Findings, 3, 0xcaa), says("a fault that topo does not know"));
  CHECK_THAT(check(Exit::Clean, 3, 0x21aa), says("fabric-degraded: ") && says("has no partition assigned"));
  CHECK_THAT(check(Exit::Trouble, 4, 0), says("the fabric state 4"));
}

TEST_CASE("a model that is wired with fewer links has none down", "[health]") {
  for (const auto& [id, wired] : {std::pair("0x2321", 12), std::pair("0x2324", 8)}) {
    ReportedGpus node(id);
    for (int gpu = 0; gpu < 4; ++gpu) node.setLinks(gpu, wired);
    node.check(Exit::Clean, "--strict");
    node.setLinks(1, wired - 1);
    CHECK_THAT(node.check(Exit::Findings), says(fmt::format("has 1 of its {} NVLinks down", wired)));
  }
}

TEST_CASE("a GPU with fewer C2C links than its peers", "[health]") {
  ReportedGpus node("0x2941");
  for (int gpu = 1; gpu < 4; ++gpu) node[gpu].update({{"c2c_count", 5}, {"c2c_bw", 44712}});
  CHECK(node.check(Exit::Findings, "-f line") ==
        "gpu-links-fewer: GPU 0000:13:00.0 has 0 C2C links where its peers have 5\n");
}

TEST_CASE("a GPU that needs a recovery is an error and a difference", "[health]") {
  ReportedGpus node;
  const Scratch scratch;
  scratch.write("good.json", node.text());
  node[2]["recovery"] = 77;
  CHECK_THAT(node.check(Exit::Findings), says("GPU 0000:33:00.0 needs a recovery that topo does not know"));
  CHECK_THAT(run(Exit::Findings, "diff " + scratch.path("good.json") + " -", node.text()).out,
             says("needs a recovery"));
}

}  // namespace
}  // namespace topo::test
