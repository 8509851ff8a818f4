#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

/// Five hosts of one design and three of another, of which a5 and b3 have a slow port.
class MixedFleet : public Scratch {
 public:
  MixedFleet() {
    FakeMachine small;
    small.addNode({"0x120000", "0x1002", "0x740f"}, 2);
    const auto a = Patient().goodFile();
    const auto b = detect(small).out;
    for (const std::string host : {"a1", "a2", "a3", "a4"}) write("hosts/" + host, a);
    for (const std::string host : {"b1", "b2"}) write("hosts/" + host, b);
    write("hosts/a5", replaced(a, "400000", "200000"));
    write("hosts/b3", replaced(b, "400000", "100000"));
  }

  std::string diff(Exit demanded, const std::string& arguments) const {
    return shell(demanded, "topo diff " + arguments, root()).out;
  }
};

TEST_CASE("another design is summed up, and its faulty host has a group of its own", "[diff]") {
  const MixedFleet fleet;
  CHECK_THAT(fleet.diff(Exit::Findings, "hosts"),
             says("b[1-2]: 2 hosts of another design: 2 GPUs (gfx942), 2 NICs") && says("--by-kind") &&
                 says("b3: 1 host, beside b[1-2]\n  port mlx5_0 runs at 100 Gb/s") && !says("missing"));
  CHECK(fleet.diff(Exit::Findings, "hosts -f hosts") == "a5,b3\n");
  CHECK(fleet.diff(Exit::Findings, "hosts --by-kind -f hosts") == "a5,b3\n");
  CHECK(fleet.diff(Exit::Findings, "hosts --baseline hosts/a1 --baseline hosts/b1 -f hosts") == "a5,b3\n");
  CHECK(fleet.diff(Exit::Findings,
                   "hosts --baseline hosts/a1 --baseline hosts/a5 --baseline hosts/b1 -f hosts") == "b3\n");
  CHECK_THAT(fleet.diff(Exit::Clean, "hosts/a1 hosts/b1 --by-kind"),
             says("nothing was compared") && !says("no hardware difference"));
}

TEST_CASE("of two hosts in a directory or a stream, the better is the reference", "[diff]") {
  const MixedFleet fleet;
  shell(
      "mkdir two && cp hosts/a5 two/n1 && cp hosts/a1 two/n2 && (cd two && grep '' n1 n2 | sed 's/:/: /') "
      ">stream",
      fleet.root());
  CHECK(fleet.diff(Exit::Findings, "two -f hosts") == "n1\n");
  CHECK(fleet.diff(Exit::Findings, "- -f hosts <stream") == "n1\n");
  // Of a pair the first is the reference, and the second is no worse.
  CHECK(fleet.diff(Exit::Findings, "two/n1 two/n2 -f hosts").empty());
  CHECK(fleet.diff(Exit::Findings, "two/n2 two/n1 -f hosts") == "n1\n");
}

TEST_CASE("a fault never makes a kind, however many hosts have it", "[diff]") {
  const MixedFleet fleet;
  const Patient node;
  node.remove("sys/class/kfd");
  for (const std::string host : {"a6", "a7"}) fleet.write("hosts/" + host, detect(node).out);
  for (const std::string bus : {"13", "23", "33", "43", "14", "24", "34", "44"})
    node.remove("sys/bus/pci/devices/0000:" + bus + ":00.0");
  node.remove("sys/class/infiniband");
  node.remove("sys/class/net");
  fleet.write("hosts/a8", detect(node).out);
  CHECK(fleet.diff(Exit::Findings, "hosts --by-kind -f hosts") == "a[5-8],b3\n");
}

TEST_CASE("hosts are paired by name with those of an earlier day", "[diff]") {
  const MixedFleet fleet;
  shell("cp -r hosts today && cd today && cp a5 a1 && cp a2 a5 && sed -i s/0x241c/0x991c/ a3 && mv b2 b4",
        fleet.root());
  const auto text = fleet.diff(Exit::Trouble, "today --baseline hosts");
  for (const auto* part :
       {"a[2,4],b[1,3]: 4 hosts, the same as hosts", "a1: 1 host, newly faulty", "a5: 1 host, recovered",
        "a3: 1 host, a device replaced\n  NIC 0000:24:00.0 has been replaced", "b4: not in the baseline",
        "b2: did not answer"})
    CHECK_THAT(text, says(part));
  CHECK(fleet.diff(Exit::Trouble, "today --baseline hosts -f hosts") == "a1\n");
}

TEST_CASE("of two hosts of a design, the better is the reference", "[diff]") {
  const MixedFleet fleet;
  shell("cd hosts && rm b2 && mv b3 b0", fleet.root());
  CHECK(fleet.diff(Exit::Findings, "hosts --by-kind -f hosts") == "a5,b0\n");
}

}  // namespace

}  // namespace topo::test
