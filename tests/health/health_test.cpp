#include <fmt/format.h>

#include "support/elements.hpp"
#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("a sound node has no error or warning", "[health]") {
  const Patient node;
  node.check(Exit::Clean, "--strict --expect good.xml");
  CHECK(node.check(Exit::Clean, "-f line").out == "ok\n");
  run("check --strict " + node.path("good.xml"));
}

TEST_CASE("a link below what both ends can do", "[health]") {
  const Patient node;
  node.set("0000:22:01.0", "max_link_width", "8");
  node.set("0000:24:00.0", "current_link_width", "8");
  CHECK(node.findings("link-degraded").empty());
  CHECK_THAT(node.findings("link-narrow"), says("warning: the link of NIC 0000:24:00.0 is Gen5 x8"));
  node.set("0000:13:00.0", "current_link_speed", "2.5 GT/s PCIe");
  CHECK(node.findings("link-degraded") ==
        "note: GPU 0000:13:00.0 runs at Gen1 x16, but both ends can do Gen5 x16\n");
  node.set("0000:13:00.0", "current_link_width", "4");
  node.set("0000:14:00.0", "current_link_speed", "8.0 GT/s PCIe");
  CHECK(occurrences(node.findings("link-degraded"), "error: ") == 2);
  const auto line = node.check(Exit::Findings, "-f line");
  CHECK(line.out ==
        "link-degraded: GPU 0000:13:00.0 runs at Gen1 x4, but both ends can do Gen5 x16 (and 2 more)\n");
}

TEST_CASE("a device without a driver, or that the driver does not list", "[health]") {
  const Patient node;
  node.remove(FakeMachine::kfdNode(0));
  CHECK(node.findings("gpu-lost") ==
        "error: GPU 0000:13:00.0 is lost: it is on the bus, but its driver does not offer it\n");
  CHECK(node.findings("no-driver").empty());
  node.remove(node.directoryOf("0000:13:00.0") + "/driver");
  CHECK(node.findings("no-driver") == "error: GPU 0000:13:00.0 is on the bus, but has no driver\n");
  CHECK(node.findings("gpu-lost").empty());
  node.link(node.directoryOf("0000:13:00.0") + "/driver", "../vfio-pci");
  CHECK_THAT(node.findings("no-driver"), says("note: "));
}

TEST_CASE("a port slower than its peers", "[health]") {
  const Patient node;
  node.setPort("mlx5_2", "rate", "200 Gb/sec (4X HDR)");
  CHECK(node.findings("port-slow") ==
        "warning: port mlx5_2 runs at 200 Gb/s where its peers reach 400 Gb/s\n");
  node.setPort("mlx5_2", "link_layer", "Ethernet");
  CHECK(node.findings("port-slow").empty());
}

TEST_CASE("a port that is down", "[health]") {
  const Patient node;
  node.takePortDown("mlx5_2");
  node.write("uncabled.xml", detect(node).out);
  CHECK_THAT(node.check(Exit::Findings).out,
             says("error: port mlx5_2 is down") && says("falls from 160 to 96 GB/s"));
  CHECK(node.findings("port-down", "--ignore nic-state") == "warning: port mlx5_2 is down\n");
  CHECK(node.findings("port-down", "--expect good.xml") == "error: port mlx5_2 is down\n");
  CHECK(node.findings("port-down", "--expect good.xml --ignore nic-state") ==
        "warning: port mlx5_2 is down\n");
  CHECK(node.findings("port-down", "--expect uncabled.xml") == "note: port mlx5_2 is down\n");
}

TEST_CASE("a GPU with fewer links than its peers", "[health]") {
  const Patient node;
  node.cutXgmiLink(0, 1);
  CHECK_THAT(node.findings("gpu-links-fewer"),
             says("error: GPU 0000:23:00.0 has 2 XGMI links where its peers have 3"));
  node.cutXgmiLink(2, 3);
  CHECK(node.findings("gpu-links-fewer").empty());
  CHECK(node.findings("board-incomplete") ==
        "error: no GPU has more than 2 XGMI links, where the MI300X has 3\n");
}

TEST_CASE("ACS between a GPU and its NIC; unknown is never off", "[health]") {
  const Patient node;
  node.write(node.directoryOf("0000:12:00.0") + "/config", std::string(64, '\0'));
  CHECK(node.findings("acs-redirect") ==
        "note: ACS is unknown on 8 bridges between GPUs and their NICs or peers\n");
  for (const char* bus : {"12", "22", "32", "42"}) {
    for (const char* port : {":00.0", ":01.0"}) node.setAcs("0000:" + std::string(bus) + port, 0x01);
  }
  node.setAcs("0000:10:01.0", 0x1d);
  CHECK(node.findings("acs-redirect").empty());
  node.setAcs("0000:12:01.0", 0x1d);
  CHECK(node.findings("acs-redirect") ==
        "warning: ACS on bridge 0000:12:01.0 redirects traffic between GPU 0000:13:00.0 and NIC 0000:14:00.0 "
        "through the CPU\n");
}

TEST_CASE("the IOMMU mode", "[health]") {
  const Patient node;
  CHECK(node.findings("iommu-mode") == "note: the IOMMU mode is unknown\n");
  for (const char* gpu : {"0000:13:00.0", "0000:23:00.0", "0000:33:00.0", "0000:43:00.0"})
    node.set(gpu, "iommu_group/type", "identity");
  CHECK(node.findings("iommu-mode") == "note: the IOMMU is in passthrough mode\n");
  node.set("0000:13:00.0", "iommu_group/type", "DMA-FQ");
  CHECK_THAT(node.findings("iommu-mode"), says("warning: the IOMMU translates addresses for 0000:13:00.0"));
}

TEST_CASE("differences from a known good node", "[health]") {
  const Patient node;
  node.remove(FakeMachine::kfdNode(3));
  node.remove(node.directoryOf("0000:43:00.0"));
  CHECK(node.findings("board-incomplete") ==
        "warning: the node has 3 GPUs of the MI300X, whose board has 8\n");
  CHECK(node.findings("board-incomplete", "--expect good.xml").empty());
  CHECK(node.findings("differs-from-expected", "--expect good.xml") ==
        "error: GPU 0000:43:00.0 is missing\n");
}

TEST_CASE("NPUs that contradict their SoC", "[health]") {
  const auto outcome =
      run(Exit::Findings, "check -",
          nodeWith(R"(<pci busid="0000:01:00.0"><npu soc="Ascend910B3" ai_cores="19"/></pci>)", 2));
  CHECK_THAT(outcome.out, says("[npu-cores]"));
}

TEST_CASE("a node without a GPU is not simply called healthy", "[health]") {
  FakeMachine machine;
  machine.addCpus(1);
  machine.addFunction("pci0000:00", "0000:00:01.0", kBridge);
  CHECK_THAT(run("check " + machine.root()).out,
             says("[no-gpu]") && says("no GPU found") && !says("healthy"));
}

TEST_CASE("a finding names its device in JSON", "[health]") {
  const Patient node;
  node.takePortDown("mlx5_2");
  CHECK(node.check(Exit::Findings, "-f json").json()["files"][0]["diagnostics"][0]["device"] ==
        "0000:34:00.0");
}

TEST_CASE("an inventory is checked for what it recorded of the machine", "[health]") {
  FakeMachine machine;
  machine.addNode();
  machine.link(machine.directoryOf("0000:14:00.0") + "/driver", "../drivers/vfio-pci");
  const auto inventory = detect(machine, "--format inventory").out;
  const auto outcome = run("check -", inventory);
  CHECK_THAT(outcome.out, says("NIC 0000:14:00.0 is held by vfio-pci"));
  CHECK_THAT(outcome.err, says("an inventory does not show them"));
}

TEST_CASE("a narrow link is said once, and is no fault if the expected node has it too", "[health]") {
  const Patient node;
  node.set("0000:23:00.0", "max_link_width", "4");
  node.set("0000:23:00.0", "current_link_width", "4");
  CHECK_THAT(node.findings("link-narrow"), says("error: the link of GPU 0000:23:00.0"));
  CHECK_THAT(node.check(Exit::Findings, "--expect good.xml").out,
             says("[differs-from-expected]") && !says("[link-narrow]"));
  node.write("good.xml", detect(node).out);
  CHECK_THAT(node.findings("link-narrow", "--expect good.xml"), says("note: the link of GPU 0000:23:00.0"));
}

TEST_CASE("NICs that are all on links below their ports are named as the tree marks them", "[health]") {
  const Patient node;
  for (const std::string bus : {"14", "24", "34", "44"})
    node.set("0000:" + bus + ":00.0", "max_link_width", "4");
  CHECK(occurrences(node.findings("narrow-uplink"), "warning: port mlx5_") == 4);
  CHECK(occurrences(detect(node, "-f tree").out, "(narrow)") == 4);
}

TEST_CASE("one lost link between partitioned GPUs is told of the GPUs, not of each partition", "[health]") {
  const auto file = [](bool isCut) {
    std::string devices;
    for (int own = 0; own < 8; ++own) {
      devices +=
          fmt::format(R"(<pci busid="0000:1{}:00.{}" class="0x120000"><gpu gcn="gfx942">)", own / 2, own % 2);
      for (int peer = 0; peer < 8; ++peer) {
        if (peer != own && !(isCut && own / 2 + peer / 2 == 1))
          devices += fmt::format(R"(<xgmi target="0000:1{}:00.{}" count="1"/>)", peer / 2, peer % 2);
      }
      devices += "</gpu></pci>";
    }
    return nodeWith(devices);
  };
  const Scratch scratch;
  scratch.write("good.xml", file(false));
  scratch.write("cut.xml", file(true));
  CHECK_THAT(shell(Exit::Findings, "topo check cut.xml", scratch.root()).out,
             says("has 2 XGMI links where its peers have 3") && says("(2 errors, 1 note)"));
  CHECK(occurrences(shell(Exit::Findings, "topo diff good.xml cut.xml", scratch.root()).out, "[gpu-links]") ==
        1);
}

}  // namespace
}  // namespace topo::test
