#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("one net for each port, spelt as the libraries spell it", "[detect]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 2);
  machine.addRdmaPort("0000:24:00.0", "mlx5_1", 2, "2.5 Gb/sec (1X SDR)");
  machine.takePortDown("mlx5_1");
  const auto xml = detect(machine).out;
  CHECK_THAT(
      xml,
      says(R"(<net name="mlx5_0" number="0" speed="400000" port="1" guid="0x141cbc0103dd6838" gdr="1"/>)"));
  CHECK_THAT(xml,
             says(R"(<net name="mlx5_1" number="1" speed="2500" port="2" guid="0x241cbc0103dd6838" gdr="1"/>
            <net name="mlx5_1" port="1" state="down"/>)"));
  CHECK(occurrences(xml, "<net ") == 3);
}

TEST_CASE("gdr is written only on evidence", "[detect]") {
  FakeMachine machine;
  machine.addNode();
  machine.remove("sys/kernel/mm/memory_peers");
  machine.write("sys/module/nvidia_peermem/version", "1\n");
  CHECK_THAT(detect(machine).out, !says("gdr"));
  machine.write("proc/kallsyms", "0000 T ib_register_peer_memory_client\t[ib_core]\n");
  CHECK(occurrences(detect(machine).out, "gdr=\"1\"") == 4);
}

TEST_CASE("Ethernet, virtio, Slingshot, USB and software interfaces", "[detect]") {
  FakeMachine machine;
  machine.addCpus(2);
  for (const char* id : {"0000:00:03.0", "0000:00:04.0"}) machine.addFunction("pci0000:00", id, kEthernet, 1);
  machine.addInterface(machine.directoryOf("0000:00:03.0") + "/virtio0", "eth0", -1);
  const auto slingshot = machine.directoryOf("0000:00:04.0");
  machine.addInterface(slingshot, "hsn0", 200000);
  machine.write(slingshot + "/port/0/link/speed", "ck400G\n");
  machine.link(slingshot + "/cxi/cxi0/device", "../..");
  machine.link("sys/class/cxi/cxi0", "/" + slingshot + "/cxi/cxi0");
  machine.addInterface("sys/devices/pci0000:00/0000:00:14.0/usb1/1-1", "usb0", 425);
  machine.addInterface("sys/devices/virtual", "bond0", 2000);
  machine.write("sys/class/net/bonding_masters", "bond0\n");
  const auto xml = detect(machine).out;
  CHECK_THAT(xml, says("\n        <net name=\"eth0\" number=\"1\" port=\"0\"/>") &&
                      says(R"(<net name="cxi0" number="0" speed="400000"/>)"));
  CHECK(xml.find("usb0") < xml.find("numaid=\"1\""));
  CHECK(occurrences(xml, "<net ") == 3);
  CHECK_THAT(detect(machine, "--nics bond").out,
             says("\n      <net name=\"bond0\" number=\"0\" speed=\"2000\" port=\"0\"/>"));
}

TEST_CASE("a virtual function beside its parent is written only if selected", "[detect]") {
  FakeMachine machine;
  machine.addNode();
  machine.addFunction("0000:12:01.0", "0000:14:00.2", kAdapter);
  machine.link(machine.directoryOf("0000:14:00.2") + "/physfn", "../0000:14:00.0");
  machine.addRdmaPort("0000:14:00.2", "mlx5_9");
  for (const char* arguments : {"", "--nics ^mlx5_1"})
    CHECK_THAT(detect(machine, arguments).out, !says("0000:14:00.2"));
  for (const char* arguments : {"--nics =mlx5_9", "--nics 0000:14:00.2"})
    CHECK_THAT(detect(machine, arguments).out, says("0000:14:00.2") && says("name=\"mlx5_9\" number=\"0\""));
}

}  // namespace
}  // namespace topo::test
