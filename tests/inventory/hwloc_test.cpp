#include <fmt/format.h>

#include "support/run.hpp"
#include "support/text.hpp"
#include "topo/inventory/hwloc_reader.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/xml/reader.hpp"

namespace topo::test {
namespace {

std::string hwlocBridge(const std::string& id, const std::string& inside) {
  return fmt::format(
      R"(<object type="Bridge" bridge_type="1-1" pci_busid="0000:{}:00.0" pci_type="0604 [1000:c030] [0000:0000] 00" pci_link_speed="63.015385">{}</object>)",
      id, inside);
}

std::string hwlocGpu(const std::string& id, int index) {
  return fmt::format(
      R"(<object type="PCIDev" pci_busid="0000:{}:00.0" pci_type="0302 [10de:2330] [10de:16c1] a1" pci_link_speed="63.015385">)"
      R"(<object type="OSDev" gp_index="{}" name="nvml0" osdev_type="1"/></object>)",
      id, index);
}

/// Two sockets. The first has a GPU and a NIC behind one switch, and the second a GPU on a root port.
std::string hwlocFile(const std::string& matrix = "") {
  const std::string nic =
      R"(<object type="PCIDev" pci_busid="0000:14:00.0" pci_type="0207 [15b3:1021] [15b3:0101] 00" pci_link_speed="31.507692">)"
      R"(<object type="OSDev" name="ib0" osdev_type="2"/><object type="OSDev" name="mlx5_0" osdev_type="3"><info name="Port1State" value="4"/></object></object>)";
  const auto package = [](int number, const std::string& mask, const std::string& devices) {
    return fmt::format(
        R"(<object type="Package" os_index="{0}" nodeset="{1:#x}"><info name="CPUVendor" value="GenuineIntel"/>)"
        R"(<object type="NUMANode" os_index="{0}" cpuset="{2}"/><object type="Core" cpuset="{2}"/>)"
        R"(<object type="Bridge" bridge_type="0-1">{3}</object></object>)"
        "\n",
        number, 1 << number, mask, devices);
  };
  return "<?xml version=\"1.0\"?>\n<!DOCTYPE topology SYSTEM \"hwloc2.dtd\">\n<topology version=\"2.0\">\n"
         R"(<object type="Machine" nodeset="0x3"><info name="HostName" value="n1"/><info name="Architecture" value="x86_64"/>)" +
         package(0, "0x00000001,,0x00000001",
                 hwlocBridge("10", hwlocBridge("11", hwlocBridge("12", hwlocGpu("13", 71)) +
                                                         hwlocBridge("1f", nic)))) +
         package(1, "0x00000002", hwlocBridge("20", hwlocGpu("23", 72))) + "</object>\n" + matrix +
         "</topology>\n";
}

std::string hwlocMatrix(const std::string& name, const std::string& values) {
  return fmt::format(
      R"(<distances2 name="{}"><indexes>71 </indexes><indexes>72 </indexes><u64values>{}</u64values></distances2>)",
      name, values);
}

Inventory fromHwloc(const std::string& text) {
  Remarks remarks;
  return inventoryFromHwloc(parseNodeXml("lstopo.xml", text, remarks), remarks);
}

TEST_CASE("hwloc's odd rates for the second and the sixth generation", "[inventory]") {
  for (const auto& [rate, link] : {std::pair("4.923077", "Gen2 x8"), std::pair("121.000000", "Gen6 x16"),
                                   std::pair("60.500000", "Gen6 x8")})
    CHECK_THAT(run("dump - -f tree", replaced(hwlocFile(), "31.507692", rate)).out, says(link));
}

TEST_CASE("hwloc's XML from inside a job is not the whole machine", "[inventory]") {
  const auto file = [](const std::string& ofPackage) {
    return fmt::format(
        R"(<topology version="2.0"><object type="Machine" cpuset="0x3" complete_cpuset="0xf">)"
        R"(<object type="Package" cpuset="0x3" complete_cpuset="{0}"><object type="NUMANode" os_index="0" cpuset="0x3" complete_cpuset="{0}"/>)"
        R"(<object type="Core" cpuset="0x1" complete_cpuset="0x1"/><object type="Core" cpuset="0x2" complete_cpuset="0x2"/>{1}</object></object></topology>)",
        ofPackage, hwlocGpu("13", 1));
  };
  const auto confined = run("dump - -f inventory", file("0xf")).json();
  CHECK(confined["hides_cpus"] == true);
  CHECK(confined["numa_nodes"][0]["cpus"] == "0-3");
  CHECK_THAT(run(Exit::Trouble, "bind - -f gres", file("0xf")).err, says("gres.conf needs whole sockets"));
  // Here the other two are threads that are offline.
  CHECK(run("dump - -f inventory", file("0x3")).json()["hides_cpus"] == false);
  CHECK_THAT(run(Exit::Trouble, "bind - -f gres", file("0x3")).err,
             says("the device file of GPU 0000:13:00.0 is not known"));
}

}  // namespace

TEST_CASE("hwloc's XML gives the tree as the libraries count it", "[inventory]") {
  const auto node = fromHwloc(hwlocFile());
  CHECK(node.name == "n1");
  CHECK(node.numaNodes[0].cpus.value().list() == "0,64");
  CHECK(node.sockets.value().size() == 2);
  REQUIRE(node.devices.size() == 4);
  CHECK(node.devices[0].address == "0000:11:00.0");
  CHECK(node.devices[2].maximumLink.bandwidth() == 24);
  CHECK(node.nodeOf(node.devices[3]).number == 1);
  REQUIRE(node.ports.size() == 1);
  CHECK_FALSE(node.ports[0].megabits);
  const auto paths = run("dump - -f paths", hwlocFile());
  CHECK_THAT(paths.out, says("0000:13:00.0\tmlx5_0\tPIX") && says("0000:23:00.0\tmlx5_0\tSYS"));
  CHECK_THAT(paths.err, says("are guesses") && says("links are unknown") && !says("comment"));
}

TEST_CASE("versions 1 and 3 of hwloc's XML read as version 2 does", "[inventory]") {
  const auto second = fromHwloc(hwlocFile());
  CHECK(fromHwloc(replaced(hwlocFile(), " version=\"2.0\"", "")) == second);
  CHECK(fromHwloc(replaced(
            replaced(replaced(hwlocFile(), "\"2.0\"", "\"3.0\""), "osdev_type=\"3\"", "osdev_type=\"48\""),
            "osdev_type=\"2\"", "osdev_type=\"16\"")) == second);
  CHECK_THAT(run(Exit::Trouble, "dump -", replaced(hwlocFile(), "\"2.0\"", "\"4.0\"")).err,
             says("<stdin>:3: hwloc's XML of version \"4.0\" is not known"));
  CHECK_THAT(run(Exit::Trouble, "dump -", replaced(hwlocFile(), "0000:23:00.0", "23")).err,
             says("<stdin>:5: \"23\" is not a bus id"));
}

TEST_CASE("GPU links come from hwloc's matrix, unless it has only placeholders", "[inventory]") {
  const auto linksIn = [](const std::string& name, const std::string& values) {
    const auto node = fromHwloc(hwlocFile(hwlocMatrix(name, values)));
    return node.devices[1].showsLinks() ? tallyLinks(node, node.devices[1]).toPeers : -1;
  };
  CHECK(linksIn("NVLinkBandwidth", "1000000 150000 150000 1000000") == 6);
  CHECK(linksIn("NVLinkBandwidth", "0 900000 900000 0") == 18);
  CHECK(linksIn("NVLinkBandwidth", "0 40000 40000 0") == 2);
  CHECK(linksIn("XGMIBandwidth", "1000000 64000 64000 1000000") == 1);
  CHECK(linksIn("XGMIBandwidth", "1000000 100000 100000 1000000") == -1);
  CHECK_THAT(run(Exit::Trouble, "dump -", hwlocFile(hwlocMatrix("NVLinkBandwidth", "0 1 1"))).err,
             says("has 3 values for 2 objects"));
}

TEST_CASE("what hwloc does not state stays unknown", "[inventory]") {
  const Scratch folder;
  folder.write("lstopo.xml", replaced(hwlocFile(), R"(a1" pci_link_speed="63.015385")",
                                      R"(a1" pci_link_speed="4.000000")"));
  CHECK_THAT(shell("topo trim lstopo.xml --template", folder.root()).out,
             says(R"(subsystem_device="0x16c1"/>)") && !says("2.5 GT/s"));
  CHECK_THAT(shell(Exit::Trouble, "topo plan lstopo.xml", folder.root()).err, says("unknown"));
  // Gen5 x8 has the rate of Gen4 x16.
  folder.write("real.xml", replaced(shell("topo dump lstopo.xml", folder.root()).out,
                                    R"(link_speed="16.0 GT/s PCIe" link_width="16")",
                                    R"(link_speed="32.0 GT/s PCIe" link_width="8")"));
  shell("topo diff lstopo.xml real.xml", folder.root());
  folder.write("narrow.xml", replaced(folder.read("real.xml"), "link_width=\"8\"", "link_width=\"4\""));
  shell(Exit::Findings, "topo diff lstopo.xml narrow.xml", folder.root());
}

TEST_CASE("hwloc's XML is no file to validate or to fix", "[inventory]") {
  const Scratch folder;
  folder.write("lstopo.xml", hwlocFile());
  CHECK_THAT(shell(Exit::Trouble, "topo validate --fix lstopo.xml", folder.root()).err,
             says("hwloc's XML, which no library loads"));
  CHECK(folder.read("lstopo.xml") == hwlocFile());
  CHECK_THAT(run("dump -", replacedAll(hwlocFile(), "type=\"Bridge\"", "type=\"Group\"")).err,
             says("it lists no bridge"));
}

}  // namespace topo::test
