#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/samples.hpp"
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

TEST_CASE("joining or leaving a bond is a change, and losing a member a fault", "[diff]") {
  const auto changeBetween = [](const std::string& before, const std::string& after) {
    const Scratch days;
    days.write("yesterday/n1", before);
    days.write("today/n1", after);
    return shell(Exit::Findings, "topo diff today --baseline yesterday", days.root()).out;
  };
  const auto besideBond = [](const std::string& nic) {
    return farNode(kNcclFile, R"(<nic><net name="bond0" speed="1000" port="0"/></nic>)"
                              R"(<pci busid="0000:70:00.0" class="0x020000" state="bonded"/>)" +
                                  nic);
  };
  const auto apart = besideBond(
      R"(<pci busid="0000:71:00.0" class="0x020000"><nic><net name="eth1" speed="1000" port="0"/></nic></pci>)");
  const auto joined = besideBond(R"(<pci busid="0000:71:00.0" class="0x020000" state="bonded"/>)");
  CHECK_THAT(changeBetween(apart, joined), says("n1: 1 host, changed\n  NIC 0000:71:00.0 is in a bond"));
  CHECK_THAT(changeBetween(joined, apart), says("n1: 1 host, changed\n  NIC 0000:71:00.0 is not in a bond"));

  const auto madeBond = replaced(joined, R"(<net name="bond0")",
                                 R"(<net name="bond1" speed="1000" port="0"/><net name="bond0")");
  CHECK_THAT(changeBetween(apart, madeBond), says("n1: 1 host, changed") && says("port bond1 is added"));
  CHECK_THAT(changeBetween(madeBond, apart), says("n1: 1 host, changed") && says("port bond1 is missing"));

  const auto whole = sourceFile("tests/cases/health/roce-bond/node.json");
  const auto memberDown = sourceFile("tests/cases/health/roce-bond/member-down.json");
  CHECK_THAT(changeBetween(whole, memberDown),
             says("n1: 1 host, newly faulty") && says("has 1 member up instead of 2"));
  CHECK_THAT(changeBetween(memberDown, whole), says("n1: 1 host, recovered"));
}

}  // namespace
}  // namespace topo::test
