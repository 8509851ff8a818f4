#include <fmt/format.h>

#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("a fleet's hosts are grouped by finding, from a directory or a stream", "[health]") {
  const Patient node;
  const Scratch fleet;
  for (const std::string host : {"n1", "n2", "n3", "n4"}) {
    if (host == "n3") node.set("0000:14:00.0", "current_link_width", "8");
    fleet.write("hosts/" + host + ".json", detect(node, "-f inventory").out);
  }
  const auto text = shell(Exit::Findings, "topo check hosts", fleet.root()).out;
  CHECK_THAT(text, says("n[3-4]: error: NIC 0000:14:00.0 runs at Gen5 x8") &&
                       says("4 hosts checked: 2 healthy; 2 unhealthy"));
  const std::string stream = "for n in n4 n3 n2 n1; do sed \"s/^/$n: /\" hosts/$n.json; done | topo check - ";
  CHECK(shell(Exit::Findings, stream, fleet.root()).out == text);
  CHECK(shell(Exit::Findings, stream + "-f hosts", fleet.root()).out == "n[3-4]\n");
  CHECK(shell(Exit::Findings, stream + "-f json", fleet.root()).json()["unhealthy"].size() == 2);
  CHECK_THAT(shell(Exit::Trouble, stream + "--hosts 'n[1-5]'", fleet.root()).out, says("n5: did not answer"));
  fleet.write("hosts/n5.json", "");
  const auto lines = shell(Exit::Trouble, "topo check hosts -f line", fleet.root());
  CHECK_THAT(lines.out, says("n[1-2]: ok\n"));
  CHECK_THAT(lines.err, says("n5: unreadable"));
}

TEST_CASE("hosts whose findings differ only in their notes keep their own reports", "[health]") {
  const Patient node;
  node.set("0000:14:00.0", "current_link_width", "8");
  const auto file = detect(node).out;
  const Scratch fleet;
  fleet.write("hosts/n1.xml", file);
  // Only a note names the GPU that the slow NIC serves.
  fleet.write("hosts/n2.xml", replacedAll(file, "0000:13:00.0", "0000:15:00.0"));
  const std::string fault = "link-degraded: NIC 0000:14:00.0 runs at Gen5 x8, but both ends can do Gen5 x16";
  CHECK(shell(Exit::Findings, "topo check hosts -f line", fleet.root()).out ==
        fmt::format("n1: {0}, which hurts GPU 0000:13:00.0\nn2: {0}, which hurts GPU 0000:15:00.0\n", fault));
  CHECK_THAT(shell(Exit::Findings, "topo check hosts", fleet.root()).out,
             says("n[1-2]: error") && says("24 GB/s instead of 48") && !says("it serves"));
}

TEST_CASE("a file is validated against each host of a fleet", "[health]") {
  const Patient node;
  const Scratch fleet;
  fleet.write("template.xml", detect(node, "--template").out);
  for (const std::string host : {"n1", "n2"})
    fleet.write("hosts/" + host + ".json", detect(node, "-f inventory").out);
  node.write("sys/devices/system/node/node0/cpumap", "0000000f\n");
  fleet.write("hosts/n3.json", detect(node, "-f inventory").out);
  CHECK_THAT(shell(Exit::Findings, "topo validate template.xml --against hosts", fleet.root()).out,
             says("loads in RCCL 2.28.3 on n[1-2]") && says("[affinity-mismatch]") &&
                 says("RCCL 2.28.3 on n3 (1 error"));
}

}  // namespace
}  // namespace topo::test
