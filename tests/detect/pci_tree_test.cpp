#include <map>

#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("a node is written as the library would write it", "[detect]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 2);
  machine.write("proc/sys/kernel/hostname", "gpu001\n");
  const auto outcome = detect(machine);
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, says(R"(<system version="2" name="gpu001">
  <cpu numaid="0" affinity="000000ff" arch="x86_64" vendor="AuthenticAMD" familyid="175" modelid="17">
    <pci busid="0000:11:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x0001" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:13:00.0" class="0x120000")"));
  CHECK(occurrences(outcome.out, "<pci ") == 6);
  run("validate --strict -", outcome.out);
  CHECK_THAT(detect(machine, "--name other").out, says("name=\"other\""));
}

TEST_CASE("CPUs are named in the libraries' terms", "[detect]") {
  const std::map<std::string, std::string> identities{
      {"vendor_id\t:   Shanghai  \ncpu family\t: 7\nmodel\t\t: 91\n",
       R"(vendor="  Shanghai  " familyid="7" modelid="91"/>)"},
      {"vendor_id\t: AuthenticAMD\ncpu family\t: 26\nmodel\t\t: 2\n", R"(familyid="191" modelid="2"/>)"},
      {"CPU implementer\t: 0x41\n", R"(arch="arm64"/>)"},
      {"cpu\t\t: POWER9, altivec\n", R"(arch="ppc64"/>)"},
      {"", R"(affinity="000000ff"/>)"}};
  FakeMachine machine;
  machine.addCpus(1);
  for (const auto& [cpuinfo, expected] : identities) {
    machine.write("proc/cpuinfo", cpuinfo);
    CHECK_THAT(detect(machine).out, says(expected));
  }
}

TEST_CASE("masks fit the library, and nodes with neither CPUs nor devices are left out", "[detect]") {
  FakeMachine machine;
  machine.addCpus(1);
  std::string padded;
  for (int i = 0; i < 255; ++i) padded += "00000000,";
  machine.write("sys/devices/system/node/node0/cpumap", padded + "000000ff\n");
  machine.write("sys/devices/system/node/node250/cpumap", "00000000\n");
  const auto xml = detect(machine).out;
  CHECK_THAT(xml, says("affinity=\"000000ff\""));
  CHECK(occurrences(xml, "<cpu") == 1);
}

TEST_CASE("a link is the lower of its two ends, with the current one if that is lower still", "[detect]") {
  FakeMachine machine;
  machine.addNode();
  machine.set("0000:12:00.0", "max_link_speed", "16.0 GT/s PCIe");
  machine.set("0000:13:00.0", "current_link_speed", "2.5 GT/s PCIe");
  machine.set("0000:13:00.0", "current_link_width", "8");
  CHECK_THAT(
      detect(machine).out,
      says(
          R"(link_speed="16.0 GT/s PCIe" link_width="16" current_link_speed="2.5 GT/s PCIe" current_link_width="8")"));
  machine.set("0000:13:00.0", "power/runtime_status", "suspended");
  CHECK_THAT(detect(machine).out, !says("current_link"));
  machine.set("0000:13:00.0", "max_link_speed", "Unknown");
  machine.remove(machine.directoryOf("0000:13:00.0") + "/max_link_width");
  CHECK_THAT(detect(machine).out, says(R"(link_speed="16.0 GT/s PCIe" link_width="0")"));
  machine.set("0000:13:00.0", "max_link_width", "255");
  CHECK_THAT(detect(machine).out, says(R"(link_speed="16.0 GT/s PCIe" link_width="16")"));
  machine.set("0000:12:00.0", "max_link_speed", "Unknown");
  CHECK_THAT(detect(machine).out, says(R"(link_speed="" link_width="16")"));
}

TEST_CASE("ids are the same from uevent as from their own files, which win over a stale one", "[detect]") {
  FakeMachine machine;
  machine.addNode();
  const auto fromFiles = detect(machine).out;
  machine.set("0000:14:00.0", "uevent",
              "DRIVER=mlx5_core\nPCI_CLASS=20700\nPCI_ID=15B3:1021\nPCI_SUBSYS_ID=15B3:0001");
  machine.remove(machine.directoryOf("0000:14:00.0") + "/subsystem_device");
  machine.set("0000:13:00.0", "uevent", "PCI_CLASS=30200\nPCI_ID=10DE:2330\nPCI_SUBSYS_ID=10DE:0001");
  CHECK(detect(machine).out == fromFiles);
}

TEST_CASE("roots may be nested, and domains long", "[detect]") {
  FakeMachine machine;
  machine.addCpus(2);
  machine.addFunction("LNXSYSTM:00/VMBUS:01/47505500-0001-0000-3130-444531303244/pci0001:00", "0001:00:00.0",
                      kNvidiaGpu, 1);
  machine.addFunction("pci0000:00/0000:00:0e.0/pci10000:e0", "10000:e0:06.0", kBridge, 1);
  machine.addFunction("10000:e0:06.0", "10000:e1:00.0", kEthernet, 1);
  machine.addFunction("pci0000:00", "0000:00:02.0", {"0x030000", "0x1a03", "0x2000"});
  const auto outcome = detect(machine);
  const auto second = outcome.out.substr(outcome.out.find("numaid=\"1\""));
  CHECK_THAT(second, says("\n    <pci busid=\"0001:00:00.0\"") && says("\n    <pci busid=\"10000:e1:00.0\""));
  CHECK(occurrences(outcome.out, "<pci") == 2);
  CHECK_THAT(outcome.out, says("<system version=\"1\">"));
  CHECK_THAT(outcome.err, says("no driver describes GPU 0001:00:00.0"));
}

TEST_CASE("a device without a NUMA node", "[detect]") {
  FakeMachine machine;
  machine.addCpus(1);
  machine.addFunction("pci0000:00", "0000:00:03.0", kEthernet, -1);
  const auto nodeOfDevice = [&](const std::string& library) {
    return detect(machine, "-f json --for " + library).json()["root"]["children"];
  };
  CHECK(nodeOfDevice("nccl").size() == 1);
  machine.addCpus(2);
  CHECK(nodeOfDevice("nccl")[2]["attributes"]["numaid"] == "-1");
  CHECK(nodeOfDevice("sccl")[0]["children"].size() == 1);
  CHECK_THAT(detect(machine, "--for nccl").err,
             says("names no NUMA node for 0000:00:03.0; written under numaid -1"));
  machine.set("0000:00:03.0", "local_cpulist", "8-15");
  CHECK(nodeOfDevice("nccl")[1]["children"].size() == 1);
}

TEST_CASE("links between the halves of a Broadcom switch are written for releases that read them",
          "[detect]") {
  FakeMachine machine;
  machine.addNode(kNvidiaGpu);
  machine.makeDirectory("sys/kernel/pci_switch_link/virtual_switch_links/0000:11:00.0/0000:21:00.0");
  CHECK_THAT(detect(machine).out, says("<pcilink target=\"0000:21:00.0\"/>"));
  CHECK_THAT(detect(machine, "--for nccl-2.21").out, !says("pcilink"));
}

TEST_CASE("--from repeats no number, and leaves no port both down and up", "[detect]") {
  FakeMachine machine;
  machine.addNode();
  const auto from =
      "--from " +
      machine.write(
          "partial.xml",
          R"(<system version="2"><cpu numaid="1"><pci busid="0000:43:00.0"><gpu dev="0" rank="0"/></pci>
    <nic><net name="mlx5_3" port="1" state="down"/></nic></cpu></system>)");
  const auto xml = detect(machine, from).out;
  run("validate -", xml);
  CHECK_THAT(xml, !says("state="));
}

TEST_CASE("--from keeps what the file says and detects the rest", "[detect]") {
  FakeMachine machine;
  machine.addNode();
  const auto file = machine.write(
      "partial.xml", R"(<system version="2"><!-- mine --><cpu host_hash="0x5" numaid="0" affinity="f">
    <pci busid="ffff:ff:01.0"><pci busid="0000:43:00.0" link_width="4"><gpu><xgmi target="0000:13:00.0" count="9"/></gpu></pci></pci>
    <nic><net name="mlx5_2" dev="0" speed="5"/></nic><pci busid="0000:99:00.0"/></cpu></system>)");
  const auto outcome = detect(machine, "--from " + file);
  for (const char* part :
       {"<!-- mine -->", R"(affinity="f" arch="x86_64")", R"(<cpu host_hash="0x5" numaid="1")",
        "class=\"0x060400\" link_speed=\"\" link_width=\"0\">\n      <pci busid=\"0000:43:00.0\"",
        R"(link_width="4")", R"(count="9" tclass="0x120000")",
        R"(<net name="mlx5_2" dev="0" speed="5" port="1")", R"(<net name="mlx5_0" number="1")"}) {
    CHECK_THAT(outcome.out, says(part));
  }
  CHECK(occurrences(outcome.out, "<xgmi") == 12);
  CHECK(occurrences(outcome.out, "<net ") == 4);
  CHECK_THAT(outcome.err, says("kept 0000:99:00.0, which this machine does not have"));
}

}  // namespace
}  // namespace topo::test
