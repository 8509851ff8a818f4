#include "support/patient.hpp"
#include "support/plans.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {

TEST_CASE("diff and check say what a fault costs, and nothing if it costs nothing", "[plan]") {
  const Scratch folder;
  folder.write("old/n1.xml", kMeshBoard.xml());
  folder.write("new/n1.xml", run("trim - --nics ^mlx5_0", kMeshBoard.xml()).out);
  const std::string cost = "all-reduce across 2 hosts falls from 336 to 48 GB/s\n";
  for (const auto* command :
       {"diff old/n1.xml new/n1.xml", "diff new --baseline old", "check new/n1.xml --expect old/n1.xml"}) {
    const auto out = shell(Exit::Findings, std::string("topo ") + command, folder.root()).out;
    CHECK(occurrences(out, cost) == 1);
    CHECK_THAT(out, !says("on one host"));
  }
  CHECK(shell(Exit::Findings, "topo diff old/n1.xml new/n1.xml -f json", folder.root())
            .json()["groups"][1]["costs"][0]["after"] == 48);
  folder.write("renamed.xml", replaced(kMeshBoard.xml(), "mlx5_0", "mlx5_9"));
  CHECK_THAT(shell(Exit::Findings, "topo diff old/n1.xml renamed.xml", folder.root()).out,
             !says("all-reduce"));
}

TEST_CASE("a fault that two hosts hide is priced for a larger job too", "[plan]") {
  const Scratch folder;
  folder.write("good.xml", kSwitchBoard.xml());
  folder.write("slow.xml", replaced(kSwitchBoard.xml(), "busid=\"0000:24:00.0\"",
                                    R"(busid="0000:24:00.0" current_link_width="8")"));
  CHECK_THAT(shell(Exit::Findings, "topo diff good.xml slow.xml", folder.root()).out,
             says("across 2 hosts falls from 461.6 to 384 GB/s") &&
                 says("across 4 hosts falls from 384 to 192 GB/s"));
}

TEST_CASE("a machine costs in diff what it does in its plan", "[plan]") {
  const Patient node;
  node.takePortDown("mlx5_1");
  const auto plan = shell("topo plan . -f json", node.root()).json();
  CHECK(plan["idle_ports"].dump().find(R"({"name":"mlx5_1","reason":"down"})") != std::string::npos);
  CHECK(shell(Exit::Findings, "topo diff good.xml . -f json", node.root())
            .json()["groups"][1]["costs"][0]["after"] == plan["all_reduce"]);
}

}  // namespace topo::test
