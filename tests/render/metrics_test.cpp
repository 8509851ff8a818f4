#include "support/patient.hpp"
#include "support/run.hpp"

namespace topo::test {

TEST_CASE("metrics give the verdict, the findings, and each link now and at most", "[render]") {
  const Patient node;
  CHECK_THAT(node.check(Exit::Clean, "-f prometheus").out,
             says("\ntopo_healthy 1\n") && says("topo_devices{kind=\"gpu\"} 4\n") &&
                 says("topo_gpu_links{device=\"0000:13:00.0\"} 3\n") &&
                 says("topo_port_speed_bytes_per_second{port=\"mlx5_0\",device=\"0000:14:00.0\",role="
                      "\"jobs\"} 50000000000\n"));
  node.set("0000:24:00.0", "current_link_width", "8");
  node.takePortDown("mlx5_2");
  CHECK_THAT(node.check(Exit::Findings, "-f prometheus").out,
             says("\ntopo_healthy 0\n") &&
                 says(R"(topo_findings{rule="link-degraded",severity="error",device="0000:24:00.0"} 1)") &&
                 says(R"(topo_pcie_link_lanes{device="0000:24:00.0",kind="nic"} 8)") &&
                 says(R"(topo_pcie_link_max_lanes{device="0000:24:00.0",kind="nic"} 16)") &&
                 says(R"(topo_port_up{port="mlx5_2",device="0000:34:00.0",role="jobs"} 0)"));
  CHECK_THAT(shell(Exit::Trouble, "cat good.xml good.xml | topo check - -f prometheus", node.root()).err,
             says("describes one node"));
}

}  // namespace topo::test
