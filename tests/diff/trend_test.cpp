#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("a port that has come back slow has not recovered", "[diff]") {
  const Patient node;
  const Scratch days;
  node.setPort("mlx5_1", "rate", "100 Gb/sec");
  days.write("today/n1", detect(node).out);
  node.takePortDown("mlx5_1");
  days.write("yesterday/n1", detect(node).out);
  CHECK_THAT(shell(Exit::Findings, "topo diff today --baseline yesterday", days.root()).out,
             says("n1: 1 host, changed"));
}

TEST_CASE("a replaced NIC counts only if it is among --nics", "[diff]") {
  const Scratch scratch;
  const auto node = sourceFile("share/examples/node.xml");
  scratch.write("then/n1.xml", node);
  scratch.write("now/n1.xml", replaced(node, "guid=\"0x", "guid=\"0x1\" was=\""));
  CHECK_THAT(shell(Exit::Findings, "topo diff now --baseline then --nics =mlx5_0", scratch.root()).out,
             says("[replaced]"));
  shell("topo diff now --baseline then --nics =mlx5_1", scratch.root());
}

}  // namespace
}  // namespace topo::test
