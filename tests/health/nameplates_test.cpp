#include "support/run.hpp"

#include "support/patient.hpp"

namespace topo::test {
namespace {

/// Gives the host, its first GPU and that one's NIC serial numbers that end in `mark`.
void label(const Patient& node, const std::string& mark) {
  using namespace std::string_literals;
  node.write("sys/class/dmi/id/product_name", "Rack Server 9000\n");
  node.write("sys/class/dmi/id/product_serial", "HOSTSN" + mark + '\n');
  node.set("0000:13:00.0", "serial_number", "GPUSN" + mark);
  node.set("0000:23:00.0", "serial_number", "0");
  node.set("0000:14:00.0", "vpd", "\x82\x04\0SN!!\x90\x10\0PN\x03"s + "SN1SN\x07NICSN" + mark + " \x78");
  node.write("sys/bus/pci/slots/71/address", "0000:13:00\n");
  node.write("sys/bus/pci/slots/7/address", "0000:14:00\n");
  node.write("sys/bus/pci/slots/9/address", "0000:21:00\n");
}

TEST_CASE("a finding has what its repair ticket needs, also in a fleet", "[health]") {
  const Patient node;
  for (const std::string host : {"a", "b", "c"}) {
    label(node, host);
    node.write("hosts/" + host + ".json", detect(node, "-f inventory --name " + host).out);
  }
  shell("topo diff --strict hosts && topo check --strict hosts", node.root());
  const auto second = detect(node, "-f inventory").json()["gpus"][1];
  CHECK((second["serial"].is_null() && second["slot"].is_null()));
  node.set("0000:14:00.0", "current_link_width", "8");
  CHECK_THAT(node.check(Exit::Findings).out,
             says("slot 7, serial NICSNc, host model Rack Server 9000, host serial HOSTSNc"));
  node.remove("sys/bus/pci/devices/0000:13:00.0");
  node.remove(FakeMachine::kfdNode(0));
  label(node, "d");
  node.write("hosts/d.json", detect(node, "-f inventory --name d").out);
  CHECK_THAT(shell(Exit::Findings, "topo check hosts", node.root()).out,
             says("on d: slot 7, serial NICSNd,") && says("on d: slot 71, host model"));
}

TEST_CASE("--anonymize masks models, serial numbers and slots", "[health]") {
  const Patient node;
  label(node, "a");
  for (const std::string masking : {"snapshot . --anonymize", "dump . -f inventory --anonymize"}) {
    const auto masked = shell("topo " + masking, node.root()).out;
    for (const char* secret : {"SNa", "Rack", "slots/71", R"("71")"}) CHECK_THAT(masked, !says(secret));
    const auto gpu = run("dump - -f inventory", masked).json()["gpus"][0];
    CHECK((gpu["serial"].is_string() && gpu["slot"].is_string()));
  }
}

}  // namespace
}  // namespace topo::test
