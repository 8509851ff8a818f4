#include "support/catch.hpp"
#include "support/folder_cases.hpp"

namespace topo::test {
namespace {

TEST_CASE("every command has the same idea of a node", "[cli]") {
  using enum Exit;
  const std::vector<FolderCase> cases{
      {"dropped-gpu", "graph-load three-gpus.xml --topology node.xml", Clean, {"loads in RCCL"}, {"missing"}},
      {"dropped-gpu",
       "graph-load four-gpus.xml --topology node.xml",
       Findings,
       {"lists 4 GPUs and the topology has 3"}},
      {"grouped-by-wording",
       "diff --baseline good.xml a.xml b.xml",
       Findings,
       {"\na: 1 host", "\nb: 1 host"}},
      {"grouped-by-wording",
       "diff --baseline good.xml b.xml -f json",
       Findings,
       {"\"0000:11:00.0\": 0", "\"0000:12:00.0\": 0", "\"0000:13:00.0\": 0", "\"0000:15:00.0\": 0"},
       {"0000:14:00.0"}},
      {"hidden-by-another-finding", "validate plain.xml", Clean, {"[link-uneven]"}},
      {"hidden-by-another-finding", "validate family.xml", Clean, {"[link-uneven]", "[cpu-family]"}},
      {"hidden-by-another-finding",
       "validate family.xml --ignore cpu-family",
       Clean,
       {"[link-uneven]"},
       {"[cpu-family]"}},
      {"hidden-by-another-finding",
       "validate <(echo '<?xml version=\"1.0\"?>'; cat family.xml)",
       Findings,
       {"[link-uneven]", "[xml-declaration]"}},
      {"narrow-only-in-the-tree", "dump node.xml -f tree", Clean, {"0000:23:00.0  Gen5 x4 (narrow)"}},
      {"narrow-only-in-the-tree", "check --strict node.xml", Findings, {"GPU 0000:23:00.0 is Gen5 x4"}},
      {"narrow-only-in-the-tree", "validate --strict node.xml", Findings, {"GPU 0000:23:00.0 is Gen5 x4"}},
      {"net-without-speed",
       "dump node.xml -f matrix",
       Clean,
       {"(PIX, at most 48 GB/s)", "speed unknown"},
       {"1.25"}},
      {"own-dump-repeats-net", "validate dump.xml", Clean, {"loads in NCCL 2.32.3 (1 note)"}},
      {"own-dump-repeats-net", "dump dump.xml -f tree", Clean, {"2 GPUs, 1 NIC\n"}},
      {"own-dump-repeats-net", "dump dump.xml -f matrix", Clean, {"NIC0"}, {"NIC1", "DIS"}},
      {"partition-render-nodes",
       "detect --sysroot node.json -f tree",
       Clean,
       {"1 GPU in 3 partitions", "0001:02:00.0", "renderD128", "renderD129", "renderD130"},
       {"0001:02:00.1"}},
      {"two-gpus-one-pci", "dump node.xml -f tree", Clean, {"1 GPU in 2 partitions", "partition 1  GPU 1"}},
      {"two-gpus-one-pci", "dump node.xml -f matrix", Clean, {"GPU1  LOC   X"}},
      {"two-tray-dump",
       "diff good.xml bad.xml",
       Findings,
       {"GPU 0009:06:00.0 of host 0x2111 (rank 5) has 0 NVLinks to the NVSwitch instead of 18"}},
      {"two-tray-dump",
       "check bad.xml",
       Findings,
       {"GPU 0009:06:00.0 of host 0x2111 (rank 5) has 0 NVLinks"}},
      {"two-tray-dump", "dump bad.xml -f tree", Clean, {"2 hosts", "host 0x1111", "host 0x2111"}},
      {"two-tray-dump", "dump bad.xml -f matrix", Clean, {"1/GPU1  0x2111  0009:06:00.0"}},
      {"unknown-accelerators",
       "detect --sysroot node.json -f matrix 2>&1",
       Clean,
       {"left out 2 accelerators of a vendor that topo does not know"}},
      {"unknown-accelerators",
       "check node.json",
       Clean,
       {"[unknown-accelerator]", "no GPU found"},
       {"healthy"}}};
  checkCases("model", cases);
}

}  // namespace
}  // namespace topo::test
