#include <fmt/format.h>
#include "support/folder_cases.hpp"
#include "support/run.hpp"

namespace topo::test {
namespace {

/// The cases that have files for both libraries.
std::vector<FolderCase> casesOf(const std::string& library) {
  using enum Exit;
  const auto guest = library + "-guest.json";
  const auto against = " --against " + guest;
  const auto trim = "trim " + library + "-host.xml --guest " + guest + " --map " + library + "-map.txt";
  const auto detect = "detect --sysroot " + library + ".json";
  return {{"dual-function-port", detect, Clean, {"mlx5_0", "mlx5_1"}, {" port="}},
          {"link-end-unknown", detect + " -f paths", Clean, {"mlx5_0\tPIX\t24", "mlx5_1\tPIX\t24"}, {"\t12"}},
          {"link-end-unknown", detect + " --template", Clean, {}, {"link_speed=\"\""}},
          {"guest-flat-bus-nics",
           trim + " 2>&1",
           Clean,
           {"<net name=", "every GPU-NIC path has the type"},
           {"is guest"}},
          {"guest-flat-bus-nics",
           trim + " --env NCCL_IB_MERGE_VFS=0 2>&1",
           Clean,
           {"only to jobs that set NCCL_IB_MERGE_VFS=0"},
           {"<net "}},
          {"guest-flat-bus-nics", trim + " -f paths" + against, Clean, {"PIX\t24"}},
          {"guest-flat-bus-nics",
           "validate --strict " + library + "-unnamed.xml" + against,
           Findings,
           {"name each net", "NCCL_IB_MERGE_VFS=0", "is misread"}},
          {"guest-flat-bus-nics",
           "validate --strict " + library + "-unnamed.xml --env NCCL_IB_MERGE_VFS=0" + against,
           Clean,
           {}},
          {"guest-flat-bus-nics", "validate --strict " + library + "-named.xml" + against, Clean, {}},
          {"guest-flat-bus-nics",
           "dump -f paths " + library + "-unnamed.xml" + against,
           Clean,
           {"PHB\t12"},
           {"PIX"}}};
}

TEST_CASE("files do on the machine what topo says that they do", "[cli]") {
  using enum Exit;
  const std::vector<FolderCase> cases{
      {"amd-family-new-numbering", "diff before.xml after.xml", Clean, {"no hardware difference"}},
      {"amd-family-new-numbering",
       "validate --for nccl-2.32 after.xml",
       Clean,
       {},
       {"175", "nothing changes"}},
      {"amd-family-new-numbering", "dump --for nccl-2.32 before.xml", Clean, {"familyid=\"25\""}},
      {"cpu-without-affinity", "detect --sysroot node.json", Clean, {"numaid=\"-1\" affinity=\"\""}},
      {"cpu-without-affinity",
       "validate without-affinity.xml --against node.json --for nccl-2.30.7",
       Findings,
       {"net mlx5_1 twice", "is misread"}},
      {"cpu-without-affinity", "validate empty-affinity.xml --against node.json", Clean, {"loads in"}},
      {"empty-broadcom-subswitch",
       "validate --complete narrow-gpu.xml",
       Findings,
       {"is rejected", "Failed to find reverse path"}},
      {"empty-broadcom-subswitch", "validate --complete wide-gpu.xml", Clean, {"loads in"}},
      {"empty-broadcom-subswitch", "validate narrow-gpu.xml wide-gpu.xml", Clean, {}, {"is rejected"}},
      {"gdr-pinned",
       "validate --strict node.xml --against without-module.json",
       Findings,
       {"warning: gdr=\"1\" on net mlx5_0", "loads in"}},
      {"gdr-pinned", "validate --strict node.xml --against with-module.json", Clean, {}},
      {"gdr-pinned", "detect --sysroot with-module.json", Clean, {"gdr=\"1\""}},
      {"gpu-dev-pinned",
       "validate host.xml --against container.json --for rccl-2.21.5",
       Findings,
       {"dev=\"2\" on GPU 0000:7e:00.0", "crashes RCCL"}},
      {"gpu-dev-pinned",
       "validate container.xml --against host.json --for rccl-2.21.5",
       Findings,
       {"is rejected", "Failed to find reverse path", "gives it the links of"}},
      {"gpu-dev-pinned", "validate host.xml without-dev.xml --against host.json", Clean, {}},
      {"gpu-dev-pinned", "validate container.xml without-dev.xml --against container.json", Clean, {}},
      {"gpu-dev-pinned", "detect --sysroot host.json", Clean, {"<gpu number=\"3\""}, {" dev="}},
      {"gpu-dev-pinned",
       "validate host.xml",
       Clean,
       {"note: with dev on its GPUs, this file suits only jobs that see all"}},
      {"gpu-dev-pinned",
       "validate host.xml --against container.json --strict",
       Findings,
       {"but RCCL 2.21.5 does not", "[older-release]"}},
      {"gpu-dev-pinned", "validate without-dev.xml", Clean, {}, {"[dev-pinned]"}},
      {"gpu-dev-pinned", "validate host.xml --for rocm-7.0", Clean, {"[dev-pinned]"}},
      {"gpu-dev-pinned",
       "validate host.xml --for rocm-6.4 --against container.json --strict",
       Findings,
       {"is only assumed not to"},
       {"[needless-file]"}},
      {"gdr-pinned",
       "dump without-module.json -f paths --policy 2>&1",
       Clean,
       {"mlx5_0\tPHB", "no peer-memory module"}},
      {"gdr-pinned", "validate node.xml --against without-module.json", Clean, {}, {"[needless-file]"}},
      {"gdr-pinned",
       "validate --strict node.xml --against with-module.json --env NCCL_IB_HCA=mlx6",
       Findings,
       {"selects none"}},
      {"gdr-pinned", "dump node.xml -f paths --env NCCL_IB_HCA=mlx6 2>&1", Clean, {"only with --against"}},
      {"gpu-under-any-class", "validate --complete topo.xml", Clean, {"loads in"}},
      {"gpu-under-any-class",
       "validate --complete <(sed s/0x02..../0x060400/ topo.xml)",
       Findings,
       {"Attribute class of node gpu not found"}},
      {"hand-written-class",
       "validate lspci-class.xml",
       Findings,
       {"advice: write class=\"0x030200\""},
       {"0x000302", "fix:"}},
      {"hand-written-class",
       "validate invented-switch.xml",
       Findings,
       {"is rejected", "Attribute class of node pci not found"}},
      {"hand-written-class",
       "validate switch-without-link.xml",
       Clean,
       {"warning: the link speed of switch ffff:ff:01.0 is unknown"}},
      {"mlopart-range",
       "validate --complete topo.xml",
       Findings,
       {"is rejected", "MLOPart index 2 out of range (max 1)"}},
      {"mlopart-range",
       "validate --complete <(sed 's/mlopart=\"2\"/mlopart=\"1\"/' topo.xml)",
       Clean,
       {"loads in"}},
      {"needless-file",
       "validate template.xml --against node.json",
       Clean,
       {"note: the file changes nothing"}},
      {"slower-port-dropped", "dump node.xml -f paths --policy", Clean, {"mlx5_0"}, {"mlx5_1"}},
      {"slower-port-dropped", "dump node.xml -f paths", Clean, {"mlx5_1"}},
      {"slower-port-dropped",
       "validate node.xml",
       Clean,
       {"warning: RCCL 2.28.3 never uses net mlx5_1"},
       {"[narrow-uplink]"}},
      {"template-on-nvlink-domain",
       "validate --for nccl-2.26 template.xml",
       Clean,
       {"note: before 2.27", "[host-hash-absent]"}},
      {"template-on-nvlink-domain",
       "validate --for nccl-2.27 template.xml",
       Clean,
       {},
       {"[host-hash-absent]"}}};
  checkCases("merge", cases);
  checkCases("merge", casesOf("nccl"));
  checkCases("merge", casesOf("rccl"));
}

TEST_CASE("the many devices that a file omits are one finding of each kind", "[cli]") {
  const auto out = shell(
                       "topo trim node.xml --gpus 0 --nics =mlx5_0,mlx5_1 --template | topo validate - "
                       "--against node.json",
                       kExampleFolder)
                       .out;
  CHECK_THAT(out, says("the file omits 3 GPUs of the machine: 0000:23:00.0, 0000:33:00.0 and 0000:43:00.0 "
                       "[device-omitted]"));
  CHECK_THAT(out, says("the file omits the machine's NIC 0000:34:00.0") &&
                      says("the file omits the machine's NIC 0000:44:00.0"));
}

TEST_CASE("a template that names its nets is told what its cpus need, and nothing false", "[cli]") {
  const auto templateWith = [](std::string_view cpu) {
    std::string file = R"(<system version="1">)";
    for (const int node : {0, 1})
      file += fmt::format(
          R"(<cpu numaid="{0}"{1}><pci busid="ffff:ff:0{0}.0" class="0x060400" {2}>)"
          R"(<pci busid="0000:1{0}:1c.0" class="0x030200" {2}/><pci busid="0000:1{0}:1b.0" class="0x020700" {2}>)"
          R"(<nic><net name="mlx5_{0}"/></nic></pci></pci></cpu>)",
          node, cpu, R"(link_speed="32.0 GT/s PCIe" link_width="16")");
    return file + "</system>";
  };
  CHECK_THAT(run(Exit::Findings, "validate - --strict", templateWith("")).out,
             says("advice: copy the whole <cpu> tag from `topo detect --template`"));
  CHECK_THAT(run("validate - --for nccl-2.30.7", templateWith(R"( arch="arm64")")).out,
             says("NUMA node 0 has no affinity") && !says("has no vendor") && says("1 more place"));
}

}  // namespace
}  // namespace topo::test
