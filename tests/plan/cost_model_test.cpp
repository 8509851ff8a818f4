#include <fmt/format.h>

#include "support/gpu_boards.hpp"
#include "support/plans.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {

TEST_CASE("a plan leads with the algorithm that NCCL chooses", "[plan]") {
  const auto choiceOf = [](const std::string& xml, const std::string& arguments) {
    const auto plan = planOf(xml, arguments);
    return fmt::format("{} {:.0f}", plan["algorithm"].get<std::string>(), plan["all_reduce"].get<double>());
  };
  const auto hopper = kSwitchBoard.xml();
  CHECK(choiceOf(hopper, "--nodes 1") == "NVLS 476");
  CHECK(choiceOf(hopper, "--nodes 1 --for nccl-2.26.5") == "NVLS 467");
  CHECK(choiceOf(hopper, "--nodes 2") == "NVLSTree 462");
  CHECK(choiceOf(hopper, "--nodes 2 --for nccl-2.26.5") == "NVLSTree 500");
  CHECK(choiceOf(hopper, "--nodes 4") == "Ring 384");
  CHECK(choiceOf(kMeshBoard.xml(), "") == "Ring 336");
  const auto grace = sourceFile("tests/cases/plan/plan-two-hosts/gh200.xml");
  CHECK(choiceOf(grace, "--nodes 2") == "Tree 123");
  CHECK(choiceOf(grace, "--nodes 4") == "Ring 96");
  CHECK(choiceOf(sourceFile("tests/cases/plan/plan-two-hosts/h800.xml"), "--nodes 2") == "NVLSTree 143");
}

TEST_CASE("NCCL_ALGO and NCCL_PROTO are read as the release reads them", "[plan]") {
  const auto algorithmWith = [](const std::string& arguments) {
    return planOf(kSwitchBoard.xml(), "--nodes 2 " + arguments)["algorithm"];
  };
  CHECK(algorithmWith("--env NCCL_ALGO=ring") == "Ring");
  CHECK(algorithmWith("--env NCCL_ALGO=^nvlstree,tree") == "Ring");
  CHECK(algorithmWith("--env 'NCCL_ALGO=ring;allreduce:tree'") == "Tree");
  CHECK(algorithmWith("--env 'NCCL_ALGO=broadcast:ring'") == "NVLSTree");
  CHECK(algorithmWith("--env NCCL_PROTO=LL128") == "Ring");
  // Before 2.24 a list that leaves nothing is not taken at its word.
  CHECK(algorithmWith("--env NCCL_ALGO=NVLS --for nccl-2.23.4") == "Ring");
  CHECK_THAT(run("plan - --env NCCL_ALGO=Rings --for nccl-2.23.4", kSwitchBoard.xml()).err,
             says("ignores \"Rings\""));
}

TEST_CASE("the table by size has the columns of nccl-tests", "[plan]") {
  const auto sizes = planOf(kSwitchBoard.xml(), "--nodes 2 --sizes")["sizes"];
  REQUIRE(sizes.size() == 31);
  // 6.8 to start, 14 steps of 0.6 on NVLink, and two of 5 on the network.
  CHECK(sizes[0]["time"] == 25.2);
  CHECK(sizes[0]["protocol"] == "LL");
  const auto& last = sizes.back();
  CHECK(last["algorithm"] == "NVLSTree");
  CHECK(last["busbw"].get<double>() == Approx(last["algbw"].get<double>() * 2 * 15 / 16).epsilon(1e-4));
  CHECK(last["busbw"].get<double>() == Approx(461.6).epsilon(0.005));

  // At 1 MiB a tree gets only half of its bandwidth.
  const auto trees =
      planOf(kSwitchBoard.xml(), "--nodes 2 --sizes --env NCCL_ALGO=Tree --env NCCL_PROTO=Simple");
  const double full = trees["all_reduce"].get<double>() * 16 / 30;
  CHECK(trees["sizes"][17]["time"].get<double>() ==
        Approx(8.4 + 14 * 4 + 2 * 14 + 1048.576 / (0.5 * full)).epsilon(1e-4));

  CHECK_THAT(run("plan - --sizes", kSwitchBoard.xml()).out,
             says("size         count      type   redop    root       time   algbw   busbw"));
  CHECK_THAT(run(Exit::Trouble, "plan - --sizes", kMeshBoard.xml()).err,
             says("the cost model of RCCL 2.28.3 is not known"));
}

TEST_CASE("a plan says where a setting or a file takes it beyond what is known", "[plan]") {
  const auto reportOn = [](const std::string& arguments, Exit demanded = Exit::Clean) {
    return run(demanded, "plan " + kExampleFolder + arguments).out;
  };
  CHECK_THAT(reportOn("h100.xml --env NCCL_ALGO=CollnetDirect", Exit::Findings),
             says("not certain: NCCL_ALGO allows none"));
  CHECK_THAT(reportOn("mi300x.xml --env NCCL_ALGO=Tree"),
             says("not certain: NCCL_ALGO or NCCL_PROTO rules out the rings"));
  CHECK_THAT(reportOn("gb200-tray.xml --domain 18 --nodes 19"), says("the last domain has only 1 host"));
  CHECK_THAT(reportOn("mi300x.xml --without mlx5_0"), says("restore the missing NICs") && !says("widen"));
  CHECK_THAT(shell("grep -v '<nvlink' h100.xml | topo plan -", kExampleFolder).out,
             says("assumed: only PCIe joins the GPUs"));
  CHECK_THAT(shell(Exit::Trouble, "TOPO_FOR=nccl-2.27.7,nccl-2.30.7 topo plan h100.xml", kExampleFolder).err,
             says("two releases of nccl"));
}

}  // namespace topo::test
