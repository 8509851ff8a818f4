#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/text.hpp"
#include "topo/diff/host_range.hpp"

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
  CHECK(fleet.diff(Exit::Findings, "hosts -f hosts") == "a5,b[1-3]\n");
  CHECK(fleet.diff(Exit::Findings, "hosts --by-kind -f hosts") == "a5,b3\n");
  CHECK(fleet.diff(Exit::Findings, "hosts --baseline hosts/a1 --baseline hosts/b1 -f hosts") == "a5,b3\n");
  CHECK(fleet.diff(Exit::Findings,
                   "hosts --baseline hosts/a1 --baseline hosts/a5 --baseline hosts/b1 -f hosts") == "b3\n");
  CHECK_THAT(fleet.diff(Exit::Clean, "hosts/a1 hosts/b1 --by-kind"),
             says("nothing was compared") && !says("no hardware difference"));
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

TEST_CASE("a name that is made from an address is no difference", "[diff]") {
  const Scratch scratch;
  for (const std::string address : {"0c42a1000001", "0c42a1000002"}) {
    FakeMachine machine;
    machine.addNode();
    machine.addInterface("sys/devices/platform/bmc/usb1/1-1", "enx" + address, 100);
    scratch.write(address + ".xml", detect(machine).out);
    scratch.write(address + ".json", detect(machine, "-f inventory").out);
  }
  CHECK_THAT(shell("topo diff --strict .", scratch.root()).out,
             says("4 hosts compared: no hardware difference"));
}

TEST_CASE("every engine's label names its host, and a message is none", "[diff]") {
  const auto file = Patient().goodFile();
  const auto hostsUnder = [&](const std::string& first, const std::string& second,
                              const std::string& rest = "", Exit exit = Exit::Clean) {
    const auto report =
        run(exit, "diff - -f json", withEachLine(file, first) + rest + withEachLine(file, second)).json();
    return report["groups"][0]["hosts"].dump() + report["unreadable"].dump();
  };
  CHECK(hostsUnder("n1:2222: ", "[fd00::2]:22: ") == R"(["[fd00::2]:22","n1:2222"][])");
  CHECK(hostsUnder("[pod/topo-a/main] ", "[pod/topo-b/main] 2026-01-01T10:00:00.1Z ") ==
        R"(["topo-a","topo-b"][])");
  CHECK(hostsUnder("n1:", "n2 | ") == R"(["n1","n2"][])");
  CHECK(hostsUnder("n[1-2]: ", "n3: ",
                   "clush: n[4-5] (2): exited with exit code 1\nclush: n1: exited with exit code 1\n",
                   Exit::Trouble) == R"(["n1","n2","n3"]["n4","n5"])");
  CHECK(hostsUnder("n1\t", "n2\t") == R"(["n1","n2"][])");
  CHECK(hostsUnder("n1: ", "n2: ",
                   "IPv4: 10.0.0.1\nslurmstepd-n1: error: x\n<<< welcome "
                   ">>>\nMODULEPATH=\"/opt\"\nkex_exchange_identification: Connection closed\n") ==
        R"(["n1","n2"][])");
  CHECK(hostsUnder("n1: ", "n2: ", "dgx-a: Killed\nlogin: bash: topo: command not found\n", Exit::Trouble) ==
        R"(["n1","n2"]["dgx-a","login"])");
}

TEST_CASE("hosts that an engine has folded, or glued to one that was cut short, are all there", "[diff]") {
  const Patient node;
  const auto file = node.goodFile();
  const std::string rule = "---------------\n";
  const auto folded =
      rule + "n[1-3] (3)\n" + rule + file + rule + "n4\n" + rule + replaced(file, "400000", "200000");
  CHECK_THAT(run(Exit::Findings, "diff -", folded).out,
             says("n[1-3]: 3 hosts, the reference") && says("n4: 1 host"));
  const auto inventory = detect(node, "-f inventory").out;
  CHECK_THAT(run(Exit::Trouble, "diff -",
                 "n1: " + inventory.substr(0, 3000) + "n2: " + inventory + "n3: " + inventory)
                 .out,
             says("n[2-3]: 2 hosts") && says("n1: unreadable"));
  node.write("saved", "n7: " + inventory);
  CHECK_THAT(shell("topo diff saved --baseline good.xml", node.root()).out, says("n7: 1 host"));
}

TEST_CASE("of two hosts of a design, the better is the reference", "[diff]") {
  const MixedFleet fleet;
  shell("cd hosts && rm b2 && mv b3 b0", fleet.root());
  CHECK(fleet.diff(Exit::Findings, "hosts --by-kind -f hosts") == "a5,b0\n");
}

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

TEST_CASE("a range ends with its last bracket", "[diff]") {
  CHECK(foldHosts({"gpu1-ib", "gpu2-ib"}) == "gpu1-ib,gpu2-ib");
  CHECK(foldHosts({"gpu1-ib", "gpu2-ib"}, 1) == "gpu[1-2]-ib");
  const std::vector<std::string> serials{"n710666633333133", "n810666633333133"};
  CHECK(expandHosts(foldHosts(serials)) == serials);
  CHECK(foldHosts({"r1n1", "r2n1"}) == "r[1-2]n[1]");
  CHECK(foldHosts({"r1n1", "r1n2"}) == "r1n[1-2]");
}

TEST_CASE("explain knows the kinds of difference", "[diff]") {
  CHECK_THAT(run("explain firmware").out, says("a kind of difference") && says("--ignore firmware"));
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

TEST_CASE("a saved stream's nameless hosts are called after the file by every command", "[diff]") {
  const Scratch scratch;
  const auto node = replaced(sourceFile("share/examples/node.xml"), " name=\"gpu001\"", "");
  scratch.write("saved", node + node);
  for (const std::string command : {"diff", "check"})
    CHECK_THAT(shell("topo " + command + " saved -f json", scratch.root()).out, says("saved.2"));
}

}  // namespace

TEST_CASE("among hosts that all differ, the best of the first is the reference", "[diff]") {
  const Patient node;
  const Scratch fleet;
  for (int host = 1; host <= 8; ++host) {
    node.setPort("mlx5_1", "rate", std::to_string(10 * host) + " Gb/sec");
    fleet.write("hosts/n" + std::to_string(host), detect(node).out);
  }
  CHECK(shell(Exit::Findings, "topo diff hosts -f hosts", fleet.root()).out == "n[1-7]\n");
}

}  // namespace topo::test
