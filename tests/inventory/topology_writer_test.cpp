#include <random>

#include "support/elements.hpp"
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
