#include <fmt/format.h>

#include "support/elements.hpp"
#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("a slow link is an error once its GPU is busy, and names the GPU behind a switch", "[health]") {
  const Patient node;
  node.set("0000:13:00.0", "current_link_speed", "2.5 GT/s PCIe");
  node.set("0000:13:00.0", "gpu_busy_percent", "3");
  node.check(Exit::Clean, "--strict");
  CHECK_THAT(node.findings("link-degraded", "--under-load"), says("error: "));
  node.set("0000:13:00.0", "gpu_busy_percent", "98");
  CHECK_THAT(node.findings("link-degraded"), says("error: "));
  node.set("0000:21:00.0", "current_link_width", "8");
  CHECK_THAT(node.findings("link-degraded"), says("can do Gen5 x16, which hurts GPU 0000:23:00.0"));
}

TEST_CASE("XGMI links as the metrics have them now", "[health]") {
  const Patient node;
  const auto setStates = [&](char revision, const std::string& states) {
    std::string metrics(400, '\0');
    metrics[2] = 1;
    metrics[3] = revision;
    for (std::size_t i = 0; i < states.size(); ++i) metrics[264 + 2 * i] = static_cast<char>(states[i] - '0');
    node.write(node.directoryOf("0000:23:00.0") + "/gpu_metrics", metrics);
  };
  setStates(7, "01110000");
  node.check(Exit::Clean, "--strict");
  setStates(6, "01100000");
  node.check(Exit::Clean, "--strict");
  setStates(8, "01100000");
  CHECK(node.findings("gpu-links-down") == "error: GPU 0000:23:00.0 has 1 of its 3 XGMI links down\n");
}

TEST_CASE("counters, of which the one that clears itself is never read", "[health]") {
  const Patient node;
  node.set("0000:13:00.0", "xgmi_error", "1");
  node.set("0000:13:00.0", "ras/umc_err_count", "ue: 0\nce: 400");
  node.set("0000:14:00.0", "aer_dev_correctable", "RxErr 2\nTOTAL_ERR_COR 2");
  node.setPort("mlx5_1", "counters/link_downed", "25");
  node.setPort("mlx5_1", "counters/symbol_error", "N/A (no PMA)");
  node.check(Exit::Clean, "--strict");
  CHECK_THAT(run("snapshot --sysroot " + node.root()).out, says("umc_err_count") && !says("/xgmi_error\""));
  node.set("0000:13:00.0", "ras/umc_err_count", "ue: 2\nce: 400");
  node.set("0000:22:01.0", "aer_dev_nonfatal", "CmpltTO 1\nTOTAL_ERR_NONFATAL 1");
  node.setPort("mlx5_1", "counters/link_downed", "255");
  CHECK(node.findings("uncorrected-errors") ==
        "warning: GPU 0000:13:00.0 has counted 2 uncorrected memory errors\nwarning: the PCIe link of NIC "
        "0000:24:00.0 has counted 1 uncorrected error\n");
  CHECK(node.findings("counters-saturated") == "warning: port mlx5_1 has filled its counter link_downed\n");
}

TEST_CASE("ports without a subnet manager, and none that is usable", "[health]") {
  const Patient node;
  node.setPort("mlx5_0", "state", "2: INIT");
  CHECK_THAT(node.findings("port-down"),
             says("error: port mlx5_0 is not active") && says("for a subnet manager"));
  for (const std::string number : {"0", "1", "2", "3"}) node.takePortDown("mlx5_" + number);
  CHECK(node.check(Exit::Findings, "-f line").out ==
        "no-usable-port: no port for jobs is usable: mlx5_0, mlx5_1, mlx5_2 and mlx5_3 are down\n");
}

TEST_CASE("the ports for jobs are known by their place, however slow, and whatever else is up", "[health]") {
  const Patient node;
  for (const std::string number : {"0", "1", "2", "3"})
    node.setPort("mlx5_" + number, "rate", "10 Gb/sec (4X SDR)");
  node.setPort("mlx5_3", "link_layer", "Ethernet");
  for (const std::string number : {"0", "1", "2"}) node.takePortDown("mlx5_" + number);
  CHECK_THAT(node.findings("no-usable-port"), says("mlx5_0, mlx5_1 and mlx5_2 are down"));
  CHECK_THAT(node.findings("port-slow"),
             says("warning: port mlx5_3 runs at 10 Gb/s, far below what adapters for jobs reach"));
}

TEST_CASE("a board without a single link is broken", "[health]") {
  const Patient node(kAmdGpu, 8);
  for (std::size_t gpu = 0; gpu < 8; ++gpu) node.remove(FakeMachine::kfdNode(gpu) + "/io_links");
  CHECK(node.findings("board-incomplete") ==
        "error: no GPU has any of the 7 XGMI links that the MI300X has\n");
}

TEST_CASE("ports that a sound node leaves down or slow are no fault", "[health]") {
  Patient node;
  for (int i = 0; i < 4; ++i) {
    node.addRdmaPort(fmt::format("0000:{}4:00.0", i + 1), fmt::format("mlx5_{}", i), 2);
    node.takePortDown(fmt::format("mlx5_{}", i), 2);
  }
  node.addFunction("pci0000:70", "0000:70:00.0", kAdapter);
  node.addRdmaPort("0000:70:00.0", "mlx5_9", 1, "100 Gb/sec (2X HDR)");
  node.addFunction("pci0000:71", "0000:71:00.0", kEthernet);
  node.addInterface(node.directoryOf("0000:71:00.0"), "eno2", -1);
  node.write("sys/class/net/eno2/operstate", "down\n");
  node.check(Exit::Clean, "--strict");
  CHECK(occurrences(node.findings("port-down"), "note: ") == 5);
}

TEST_CASE("one device that is unlike its peers", "[health]") {
  const Patient node;
  node.set("0000:13:00.0", "vbios_version", "113-OLD");
  node.setPort("mlx5_2", "link_layer", "Ethernet");
  const auto link = FakeMachine::kfdNode(0) + "/io_links/1/properties";
  node.write(link, replacedAll(node.read(link), "64000", "32000"));
  CHECK(node.findings("unlike-peers") ==
        "warning: GPU 0000:13:00.0 has firmware 113-OLD where its peers have 113-TEST\n"
        "warning: port mlx5_2 is Ethernet where its peers are InfiniBand\n"
        "warning: the XGMI link of GPU 0000:13:00.0 to GPU 0000:23:00.0 carries 32 GB/s where its peers "
        "carry 64\n");
  CHECK_THAT(node.findings("unlike-peers", "--ignore firmware"), !says("firmware"));
  node.write("blessed.json", detect(node, "-f inventory").out);
  node.check(Exit::Clean, "--strict --expect blessed.json");
}

TEST_CASE("a card without a bridge is sound, and a board's share only in a guest", "[health]") {
  const auto card = [](int bus, int peer) {
    return fmt::format(
        R"(<pci busid="0000:0{}:00.0" class="0x030200" vendor="0x10de" device="0x20b5"><gpu sm="80">{}</gpu></pci>)",
        bus,
        peer == 0 ? ""
                  : fmt::format(R"(<nvlink target="0000:0{}:00.0" count="12" tclass="0x030200"/>)", peer));
  };
  run("check --strict -", nodeWith(card(1, 2) + card(2, 1) + card(3, 0)));
  const Patient node;
  node.write("sys/class/dmi/id/sys_vendor", "QEMU\n");
  node.check(Exit::Clean, "--strict");
  node.write("sys/class/dmi/id/sys_vendor", "Supermicro\n");
  CHECK_THAT(node.findings("board-incomplete"), says("warning: the node has 4 GPUs"));
}

TEST_CASE("half a board without any link is told of, unless it is known to be a guest", "[health]") {
  const Patient node;
  for (int one = 0; one < 4; ++one) {
    for (int other = one + 1; other < 4; ++other) node.cutXgmiLink(one, other);
  }
  CHECK_THAT(node.findings("board-incomplete"), says("note: no GPU has any of the 3 XGMI links"));
  node.write("sys/class/dmi/id/sys_vendor", "Supermicro\n");
  CHECK_THAT(node.findings("board-incomplete"), says("warning: no GPU has any of the 3 XGMI links"));
  node.write("sys/class/dmi/id/sys_vendor", "QEMU\n");
  CHECK_THAT(node.findings("board-incomplete"), !says("XGMI"));
}

TEST_CASE("ACS on root ports counts where nothing else joins two cards", "[health]") {
  const Patient node({"0x030200", "0x1002", "0x740f"}, 2);
  node.setAcs("0000:10:01.0", 0x1d);
  CHECK_THAT(node.findings("acs-redirect"), !says("warning"));
  node.cutXgmiLink(0, 1);
  CHECK_THAT(node.findings("acs-redirect"), says("warning: ACS on root port 0000:10:01.0 redirects traffic "
                                                 "between GPU 0000:13:00.0 and GPU 0000:23:00.0"));
}

TEST_CASE("the IOMMU's cure on Arm", "[health]") {
  const Patient node;
  node.write("proc/cpuinfo", "processor\t: 0\nCPU architecture: 8\n");
  node.set("0000:13:00.0", "iommu_group/type", "DMA");
  CHECK_THAT(node.check(Exit::Clean).out, says("iommu.passthrough=1") && !says("iommu=pt"));
}

TEST_CASE("a GB10's links are slow by design", "[health]") {
  FakeMachine machine;
  machine.addCpus(1);
  machine.addFunction("pci000f:00", "000f:00:00.0", kBridge);
  machine.addFunction("000f:00:00.0", "000f:01:00.0", {"0x030000", "0x10de", "0x2e12", "2.5 GT/s PCIe"});
  machine.set("000f:01:00.0", "current_link_width", "1");
  for (const std::string domain : {"0000", "0002"}) {
    machine.addFunction("pci" + domain + ":00", domain + ":00:00.0", kBridge);
    machine.addFunction(domain + ":00:00.0", domain + ":01:00.0",
                        {"0x020000", "0x15b3", "0x1021", "32.0 GT/s PCIe", 4});
    machine.addRdmaPort(domain + ":01:00.0", "roce" + domain, 1, "200 Gb/sec");
  }
  run("check --strict " + machine.root());
  machine.write("sys/class/infiniband/roce0002/sys_image_guid", "0000:0000:0000:0002\n");
  CHECK_THAT(run(Exit::Findings, "check --strict " + machine.root()).out, says("[narrow-uplink]"));
}

TEST_CASE("a Pollara's other functions are no accelerators", "[health]") {
  Patient node;
  node.addFunction("pci0000:50", "0000:53:00.0", {"0x120000", "0x1dd8", "0x1012"});
  CHECK(node.findings("unknown-accelerator").empty());
}

}  // namespace
}  // namespace topo::test
