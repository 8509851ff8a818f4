#include "support/run.hpp"

namespace topo::test {
namespace {

struct FieldCase {
  std::string folder;
  std::string command;
  Exit exit;
  std::vector<std::string> says;
  std::vector<std::string> doesNotSay{};
};

TEST_CASE("publicly reported faults get the right answers", "[cli]") {
  using enum Exit;
  const std::vector<FieldCase> cases{
      {"affinity-flipped",
       "validate template.xml --against guest.xml",
       Findings,
       {"node 0 CPUs 8-15; on the machine it has CPUs 0-7"}},
      {"affinity-flipped", "validate template.xml --strict", Clean, {}},
      {"affinity-overlap",
       "validate template.xml",
       Clean,
       {"warning: NUMA nodes 0 and 1 both claim CPUs 0-15"}},
      {"cpu-without-arch",
       "validate dump.xml",
       Findings,
       {"dump.xml:7:", "Attribute arch of node cpu not found"}},
      {"cpu-without-arch",
       "validate template-named-net.xml",
       Findings,
       {"net.xml:5:", "Attribute arch of node cpu not found"}},
      {"cpu-without-arch", "validate template.xml --strict", Clean, {}},
      {"flat-vm",
       "diff host.xml guest.xml",
       Findings,
       {"GPU 0's nearest NIC goes from PIX to PHB", "GPU 1's nearest NIC goes from PIX to PHB",
        "2 NUMA nodes became 1", "by structure"},
       {"added", "0000:21"}},
      {"flat-vm", "validate guest.xml", Clean, {"warning: the tree is flat"}},
      {"flat-vm",
       "trim host.xml --guest guest.xml -f paths",
       Clean,
       {"0000:21:00.0\t0000:22:00.0\tPIX", "0000:23:00.0\t0000:24:00.0\tPIX"}},
      {"fleet-gpu-missing",
       "diff good.xml bad.xml",
       Findings,
       {"host\n  GPU 0000:22:00.0 is missing [missing]\n\n"}},
      {"fleet-nic-names",
       "diff node-a.xml node-b.xml",
       Findings,
       {"mlx5_4 instead of mlx5_1", "beside GPU 1", "layout is the same", "NCCL_IB_HCA"}},
      {"fleet-pcie-degraded",
       "diff node-?.xml",
       Findings,
       {"node-c: 1 host\n  GPU 0000:92:00.0 is at Gen2 x16 (6 GB/s) instead of Gen5 x16 (48 GB/s)",
        "idle GPU", "1 differs"}},
      {"gpu-on-pci-function", "validate nccl.xml --for nccl-2.30", Findings, {"MLOPart"}},
      {"gpu-on-pci-function", "validate rccl.xml --strict", Clean, {}},
      {"graph-for-more-gpus",
       "graph-load graph.xml --topology topo.xml",
       Findings,
       {"channel 0 lists 4 GPUs and the topology has 2: devs 2 and 3 are missing",
        "XML Import Channel : dev 2 not found"}},
      {"graph-for-more-gpus", "graph-load graph.xml --topology topo4.xml --strict", Clean, {}},
      {"host-dump-to-template", "trim host.xml --template | cmp - want.xml", Clean, {}},
      {"host-dump-to-template", "validate want.xml --strict", Clean, {}},
      {"link-speed-spelling",
       "validate topo.xml",
       Findings,
       {"topo.xml:6:", "12 GB/s instead of 48", "fix: link_speed=\"32.0 GT/s PCIe\"", "(1 error)"}},
      {"nic-and-gpu-one-pci",
       "validate rccl.xml",
       Findings,
       {"error: 0000:21:00.0 holds both a gpu and a nic", "crashes RCCL"}},
      {"nic-and-gpu-one-pci",
       "validate topo.xml",
       Clean,
       {"warning: 0000:21:00.0 holds both", "wrong PCI device"}},
      {"nic-on-numa-minus-one",
       "validate rccl.xml --complete",
       Findings,
       {"error: numaid -1", "crashes RCCL"}},
      {"nic-on-numa-minus-one", "validate topo.xml", Clean, {"warning: numaid -1", "real NUMA node"}},
      {"one-way-link",
       "validate nccl.xml",
       Findings,
       {"0000:21:00.0 lists a link to 0000:22:00.0, which lists none back", "Failed to find reverse path"}},
      {"one-way-link",
       "validate rccl.xml",
       Findings,
       {"which lists none back", "Failed to find reverse path"}},
      {"pinned-net-attrs",
       "validate template.xml --against guest.xml",
       Clean,
       {R"(warning: speed="100000" on net mlx5_0 overrides the "400000")", "warning: gdr=\"0\""}},
      {"sibling-order",
       "diff node-a.xml node-b.xml",
       Clean,
       {"note: ", "different order", "no hardware difference"}},
      {"sibling-order", "diff node-a.xml node-b.xml --strict", Findings, {"different order"}},
      {"silent-misreads", "validate cpulist.xml", Findings, {"gives no CPUs", "misread"}},
      {"silent-misreads", "validate uppercase.xml", Findings, {"\"0000:2A:00.0\" never matches", "misread"}},
      {"stale-busids",
       "validate template.xml --against guest.xml",
       Findings,
       {"no GPU at 0000:12:00.0", "no NIC at 0000:93:00.0", "4 errors"},
       {"fe00"}},
      {"switch-gen1-x1",
       "validate topo.xml",
       Clean,
       {"warning: the uplink of switch fe00:01:00.0", "0.19 GB/s", "48 GB/s", "with gdr=\"0\""}},
      {"too-many-nodes", "validate n256.xml", Findings, {"256 elements", "at most 255"}},
      {"too-many-nodes", "validate n255.xml", Clean, {"warning: no headroom"}},
      {".", "validate absent.xml 2>&1", Trouble, {"INFO", "auto-detection"}},
      {"two-nics-one-uplink",
       "validate topo.xml",
       Clean,
       {"100 GB/s together", "48 GB/s link of switch 0000:14:00.0"}},
      {"vfs-under-host-bridge",
       "validate topo.xml",
       Clean,
       {"warning: 2 adapters with different guids", "NCCL_IB_MERGE_VFS=0"}},
      {"wellformed-but-rejected", "validate declaration.xml", Findings, {"declaration.xml:1:", "fix: "}},
      {"wellformed-but-rejected", "validate tabs.xml", Findings, {"tabs.xml:2:", "fix: "}},
      {"wellformed-but-rejected", "validate wrapped.xml", Findings, {"wrapped.xml:3:", "fix: "}}};
  for (const auto& each : cases) {
    INFO(each.folder << ": topo " << each.command);
    const auto outcome =
        shell(each.exit, "topo " + each.command, TOPO_SOURCE_DIR "/tests/cases/field/" + each.folder);
    for (const auto& part : each.says) CHECK_THAT(outcome.out, says(part));
    for (const auto& part : each.doesNotSay) CHECK_THAT(outcome.out, !says(part));
  }
}

}  // namespace
}  // namespace topo::test
