#include "support/catch.hpp"
#include "support/folder_cases.hpp"

namespace topo::test {
namespace {

TEST_CASE("nodes that look faulty and are not, and the reverse", "[cli]") {
  using enum Exit;
  const std::vector<FolderCase> cases{
      {"ascend-pod-subset", "check --strict pod.json", Clean, {"note: 2 NPUs", "not visible here"}},
      {"ascend-pod-subset",
       "detect --sysroot pod.json --format tree",
       Clean,
       {"NPU 0  0000:c2:00.0", "NPU 1  0000:81:00.0"},
       {"NPU 2", "NPU 3"}},
      {"geforce-no-p2p",
       "check node.json",
       Clean,
       {"no peer-to-peer support", "host memory", "NCCL_P2P_DISABLE=1"},
       {"ACS", "IOMMU"}},
      {"grace-data-direct",
       "check --strict stock.json",
       Findings,
       {"0008:00:00.0, 0008:02:00.0, 0008:02:02.0", "0x19"}},
      {"grace-data-direct", "check --strict ready.json", Clean, {"healthy"}, {"acs-redirect"}},
      {"grace-data-direct",
       "check --strict ready.json --for nccl-2.26",
       Findings,
       {"does not use the Data Direct paths"}},
      {"grace-data-direct",
       "detect --sysroot ready.json | topo validate -",
       Clean,
       {"loads in"},
       {"add nothing"}},
      {"grace-data-direct", "dump ready.json -f matrix", Clean, {"Data Direct path 0008:03:00.0"}},
      {"nvswitch-management-ports", "check --strict node.json", Clean, {"healthy"}, {"port-slow"}},
      {"nvswitch-management-ports",
       "detect --sysroot node.json | topo validate --strict -",
       Clean,
       {"loads in"},
       {"narrow-uplink"}},
      {"peermem-old-release", "check --strict node.json", Clean, {"healthy"}},
      {"peermem-old-release",
       "check --for nccl-2.22 --strict node.json",
       Findings,
       {"will not see the peer-memory module", "DMA-BUF"}},
      {"peermem-old-release",
       "detect --sysroot node.json --for nccl-2.22 2>&1",
       Clean,
       {"does not see the peer-memory module"},
       {"gdr=\"1\""}},
      {"roce-bond",
       "detect --sysroot node.json --format tree",
       Clean,
       {"a bond of two 200 Gb/s ports", "1 NIC"},
       {"eth1"}},
      {"roce-bond", "check node.json", Clean, {"one member only", "several queue pairs"}},
      {"roce-bond", "check member-down.json", Clean, {"has lost a member: eth1"}, {"uncabled"}},
      {"roce-bond", "diff node.json member-down.json", Findings, {"has 1 member up instead of 2 [bond]"}},
      {"shifted-bus-ids", "diff good.xml shifted-x8.xml", Findings, {"NIC 0000:15:00.0 now runs at Gen5 x8"}},
      {"shifted-bus-ids", "diff good.xml shifted.xml", Clean, {"note: shifted: the bus ids"}},
      {"shifted-bus-ids", "diff --strict good.xml shifted.xml", Findings, {"[busids]"}},
      {"uverbs-hidden", "check --strict pod-b.json", Findings, {"mlx5_1 cannot be opened here"}},
      {"uverbs-hidden", "check --strict pod-a.json", Clean, {"healthy"}},
      {"uverbs-hidden",
       "diff <(topo detect --sysroot pod-a.json) <(topo detect --sysroot pod-b.json)",
       Findings,
       {"NIC 0000:24:00.0"}},
      {"vm-host-acs",
       "check --strict host-stock.json",
       Findings,
       {"0000:12:00.0 and 0000:12:01.0", "Direct Translated P2P", "ATS"}},
      {"vm-host-acs", "check --strict host-tuned.json", Clean, {"vfio-pci"}, {"acs-redirect"}},
      {"vm-host-acs", "diff host-stock.json host-tuned.json", Findings, {"is 0x5d instead of 0x1d [acs]"}},
      {"vm-host-acs", "check guest.json", Clean, {"the host's ACS cannot be seen"}}};
  checkCases("health", cases);
}

TEST_CASE("a cost says so if it includes what is ignored", "[cli]") {
  const auto reportWith = [](const std::string& options) {
    return shell(Exit::Findings, "topo check hosts/gpu004.xml --expect node.xml " + options, kExampleFolder)
        .out;
  };
  CHECK_THAT(reportWith("--ignore missing"), says("falls from") && says("a cost is that of the whole host"));
  CHECK_THAT(reportWith(""), says("falls from") && !says("whole host"));
}

TEST_CASE("a link that has lost speed and width is described as it is", "[cli]") {
  const auto out =
      shell(
          Exit::Findings,
          R"(sed '/busid="0000:14:00.0"/s/link_speed=.*"16"/link_speed="2.5 GT\/s PCIe" link_width="1"/' node.xml | topo diff --baseline node.xml -)",
          kExampleFolder)
          .out;
  CHECK_THAT(out, says("is at Gen1 x1 (0.19 GB/s) instead of Gen5 x16 (48 GB/s) [link-speed]") &&
                      says("is at x1 instead of x16 [link-width]"));
}

}  // namespace
}  // namespace topo::test
