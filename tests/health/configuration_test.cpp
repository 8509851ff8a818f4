#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("the files that the library would load, and where each setting came from", "[health]") {
  const Patient node;
  CHECK(node.findings("config-in-use").empty());
  node.write("var/run/nvidia-topologyd/virtualTopology.xml",
             replaced(node.goodFile(), "000000ff", "0000000f"));
  CHECK_THAT(node.findings("config-in-use"), says("virtualTopology.xml (the default path)"));
  CHECK_THAT(node.findings("affinity-mismatch"), says("error: "));
  node.write("etc/rccl.conf",
             "# NCCL_TOPO_FILE=/old.xml\nNCCL_TOPO_FILE=/good.xml\nNCCL_GRAPH_FILE=/absent.xml\n");
  CHECK_THAT(node.findings("config-in-use"), says("/good.xml (NCCL_TOPO_FILE from /etc/rccl.conf:2)"));
  CHECK(node.findings("affinity-mismatch").empty());
  CHECK(node.findings("config-file-missing") ==
        "error: /absent.xml cannot be read (NCCL_GRAPH_FILE from /etc/rccl.conf:3)\n");

  node.write(".nccl.conf", "NCCL_TOPO_FILE=/from/home.xml\n");
  CHECK_THAT(shell(Exit::Findings, "HOME=$PWD topo check --for nccl", node.root()).out,
             says("/from/home.xml cannot be read"));
  CHECK_THAT(
      shell(Exit::Findings, "HOME=$PWD NCCL_TOPO_FILE=good.xml topo check --for nccl", node.root()).out,
      says("/good.xml (NCCL_TOPO_FILE from the environment)"));
}

TEST_CASE("settings are found where each release looks", "[health]") {
  const Patient node;
  node.write("etc/rccl.conf", "NCCL_P2P_LEVEL=NVL\n");
  CHECK_THAT(node.findings("setting-ignored"),
             says("warning: NCCL_P2P_LEVEL from /etc/rccl.conf:1 is \"NVL\""));
  node.write("named.conf", "NCCL_P2P_LEVEL=named\n");
  node.write(".nccl.conf", "NCCL_P2P_LEVEL=home\n");
  const auto seenBy = [&](const std::string& variables, const std::string& release) {
    return shell(variables + " topo check --for " + release, node.root()).out;
  };
  CHECK_THAT(seenBy("NCCL_CONF_FILE=named.conf", "nccl-2.23"), says("\"named\""));
  CHECK_THAT(seenBy("NCCL_CONF_FILE=named.conf", "nccl-2.22"), !says("\"named\""));
  CHECK_THAT(seenBy("HOME=$PWD", "nccl-2.30"), says("\"home\""));
  CHECK_THAT(seenBy("HOME=$PWD", "nccl-2.29"), !says("\"home\""));
}

TEST_CASE("settings that undo the hardware, and lines that set nothing", "[health]") {
  const Patient node;
  const auto reasonFor = [&](const std::string& line) {
    node.write("etc/rccl.conf", line + '\n');
    return node.check(Exit::Clean, "-f line").out;
  };
  CHECK(reasonFor("NCCL_IB_DISABLE=1") ==
        "setting-disables: NCCL_IB_DISABLE=1 from /etc/rccl.conf:1 turns RDMA off, so jobs use sockets\n");
  CHECK_THAT(reasonFor("NCCL_NET=Socket"), says("NCCL_NET=Socket from /etc/rccl.conf:1 turns RDMA off"));
  CHECK_THAT(reasonFor("NCCL_IB_HCA=mlx4"), says("matches no port that is up"));
  CHECK_THAT(reasonFor("NCCL_P2P_DISABLE=1"), says("leaves the links between the GPUs unused"));
  CHECK_THAT(reasonFor("export NCCL_DEBUG=INFO"),
             says("sets nothing: RCCL 2.28.3 looks for exactly NCCL_DEBUG"));
  CHECK(reasonFor("NCCL_IB_HCA=mlx5\nNCCL_IB_DISABLE=0\nNCCL_DEBUG=INFO\n  # NCCL_IB_DISABLE=1") == "ok\n");
}

}  // namespace
}  // namespace topo::test
