#include <random>

#include "support/elements.hpp"
#include "support/gpu_boards.hpp"
#include "support/inventories.hpp"
#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/inventory/topology_writer.hpp"
#include "topo/xml/writer.hpp"

namespace topo::test {
namespace {

TEST_CASE("what detection wrote comes back from its inventory, byte for byte", "[inventory]") {
  for (const auto& xml : {kNcclFile, kRcclFile, sourceFile("share/examples/node.xml"),
                          sourceFile("share/examples/hosts/gpu003.xml")})
    CHECK(replacedAll(writeXml(topologyOf(inventoryIn(xml))), " dev=", " number=") ==
          replacedAll(xml, " dev=", " number="));
}

TEST_CASE("a link keeps a target and a class that no machine would state", "[inventory]") {
  const auto odd = replacedAll(replacedAll(Board{}.xml(), "0000:23:00.0", "0000:23.0"),
                               R"(tclass="0x030200")", R"(tclass="0x0b4000")");
  const auto again = run("dump -", run("dump - -f inventory", odd).out).out;
  CHECK(occurrences(again, R"(target="0000:23.0")") == 7);
  CHECK(occurrences(again, "0x0b4000") == 56);
}

TEST_CASE("a random topology keeps its inventory through a topology", "[inventory]") {
  std::mt19937 random(GENERATE(range(0U, 30U)));
  const auto node = inventoryIn(respelt(randomTopology(random), random));
  CHECK((inventoryOf(topologyOf(node)) == node));
}

TEST_CASE("devices without a NUMA node go where the library puts them", "[inventory]") {
  const auto node = inventoryIn(nodeWith(R"(</cpu><cpu numaid="-1"><pci busid="0000:01:00.0"/>)"));
  CHECK_THAT(writeXml(topologyOf(node)), says("<cpu numaid=\"-1\" affinity=\"\">\n    <pci"));
  CHECK_THAT(writeXml(topologyOf(node, 0)), says("<cpu numaid=\"0\">\n    <pci") && !says("-1"));
}

}  // namespace
}  // namespace topo::test
