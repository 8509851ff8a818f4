// Nodes and fleets that must not pass for sound, and sound ones that must not be drained.

#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/job_logs.hpp"
#include "support/patient.hpp"
#include "support/plans.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

std::string inventoryOfPatient(const Patient& node) {
  return detect(node, "-f inventory").out;
}

/// A node of four GPUs, on which one slow port costs a quarter.
const std::string& soundFile() {
  static const auto kFile =
      run("trim - --gpus 0-3 --nics mlx5_0,mlx5_1,mlx5_2,mlx5_3", kSwitchBoard.xml()).out;
  return kFile;
}

std::string withPortAt(const std::string& xml, int gigabits) {
  return replaced(xml, "400000", std::to_string(gigabits * 1000));
}

/// A folder of hosts, and the commands on it.
struct Hosts : Scratch {
  void add(const std::string& prefix, int first, int last, const std::string& text) const {
    for (int host = first; host <= last; ++host) write(fmt::format("hosts/{}{}", prefix, host), text);
  }
  Outcome topo(Exit demanded, const std::string& arguments) const {
    return shell(demanded, "topo " + arguments, root());
  }
};

TEST_CASE("a node with a fault is not called healthy", "[cli]") {
  const Patient node(kAmdGpu, 8);
  const auto seven = run("trim - --gpus 0-6", node.goodFile()).out;
  CHECK_THAT(run("check -", seven).out, says("warning: the node has 7 GPUs") && says(": degraded"));
  const auto bareMetal =
      replaced(run("dump - -f inventory", seven).out, R"("guest":null)", R"("guest":false)");
  CHECK_THAT(run(Exit::Findings, "check -", bareMetal).out, says("error: the node has 7 GPUs"));
  CHECK(run("check - -f json", run("trim - --nics ^mlx5", node.goodFile()).out).json()["verdict"] ==
        "degraded");
  CHECK_THAT(run("check -", run("trim - --nics ^mlx5", node.goodFile()).out).out, says("[no-nic]"));
  CHECK_THAT(run("check - -f line", R"(<system version="1"><cpu numaid="0"/></system>)").out, !says("ok"));
  CHECK_THAT(run(Exit::Findings, "check -", withPortAt(soundFile(), 100)).out,
             says("error: port mlx5_0 runs at 100") && says("cost: "));
  const auto counted = replaced(inventoryOfPatient(node), R"("memory_errors":null)", R"("memory_errors":3)");
  CHECK_THAT(run("check -", counted).out, says("3 uncorrected memory errors") && says(": degraded"));
}

TEST_CASE("a slow port that costs little, or may be slow by design, is no error", "[cli]") {
  auto xml = kSwitchBoard.xml();
  CHECK(run("check - -f json", withPortAt(xml, 100)).json()["verdict"] == "degraded");
  for (const int port : {0, 2, 4, 6})
    xml = replaced(xml, fmt::format(R"(dev="{}" speed="400000")", port),
                   fmt::format(R"(dev="{}" speed="100000")", port));
  CHECK(run("check - -f json", xml).json()["verdict"] == "degraded");
}

TEST_CASE("more ports that are slow or down are no milder than one", "[cli]") {
  CHECK(run(Exit::Findings, "check - -f json", withPortAt(withPortAt(soundFile(), 100), 100))
            .json()["verdict"] == "unhealthy");
  const Patient node(kAmdGpu, 8);
  const Hosts hosts;
  hosts.add("sound", 1, 3, inventoryOfPatient(node));
  for (const int port : {0, 2, 4, 6}) node.takePortDown(fmt::format("mlx5_{}", port));
  // Alone it may be cabled so, but not beside hosts of its design that have all up.
  CHECK_THAT(node.check(Exit::Clean).out, says(": degraded"));
  hosts.add("cut", 1, 2, inventoryOfPatient(node));
  CHECK(hosts.topo(Exit::Findings, "check hosts -f hosts").out == "cut[1-2]\n");
  node.takePortDown("mlx5_1");
  node.check(Exit::Findings);
}

TEST_CASE("a link that is asleep is not taken to be whole", "[cli]") {
  const Patient node;
  node.set("0000:13:00.0", "power/runtime_status", "suspended");
  node.set("0000:13:00.0", "current_link_width", "4");
  for (const auto& report : {node.check(Exit::Clean, "--expect good.xml -f json").json(),
                             run("check - -f json", inventoryOfPatient(node)).json()}) {
    CHECK(report["coverage"] == "partial");
    CHECK_THAT(report["gaps"].dump(), says("asleep") && says("0000:13:00.0"));
  }
}

TEST_CASE("diff compares every state that an inventory holds", "[cli]") {
  struct Change {
    std::string from;
    std::string before;
    std::string after;
    std::string kind;
    bool needsWork = true;
  };
  const Patient node;
  for (const auto& [from, before, after, kind, needsWork] : std::vector<Change>{
           {R"("availability":null)", "", R"("availability":"lost")", "lost"},
           {R"("links_present":null,"links_up":null)", R"("links_present":3,"links_up":3)",
            R"("links_present":3,"links_up":2)", "links-up"},
           {R"("fabric_state":null)", R"("fabric_state":"complete")", R"("fabric_state":"in-progress")",
            "fabric"},
           {R"("clique":null)", R"("clique":"a:1")", R"("clique":"b:1")", "nvlink-domain"},
           {R"("p2p":null)", R"("p2p":true)", R"("p2p":false)", "p2p"},
           {R"("can_be_opened":null)", R"("can_be_opened":true)", R"("can_be_opened":false)", "port-access"},
           {R"("memory_errors":null)", R"("memory_errors":2)", R"("memory_errors":5)", "memory-errors"},
           {R"("bus_errors":null)", R"("bus_errors":0)", R"("bus_errors":1)", "bus-errors"},
           {R"("saturated_counters":[])", "", R"("saturated_counters":["symbol_error"])", "port-errors"},
           {R"("kernel":null)", R"("kernel":"6.8.0")", R"("kernel":"5.15.0")", "kernel"},
           {R"("kernel":null)", R"("kernel":"6.8.0")", R"("kernel":"6.11.0")", "kernel", false},
           {R"("guest":null)", R"("guest":false)", R"("guest":true)", "guest"},
           {R"("driver":"some_driver")", "", R"("driver":"other")", "driver-name"},
           {R"("sockets":null)", R"("sockets":[{"number":0,"cores":["0","1"]}])",
            R"("sockets":[{"number":0,"cores":["0"]}])", "cores"},
           {R"("unknown_accelerators":[])", R"("unknown_accelerators":["0000:99:00.0"])",
            R"("unknown_accelerators":[])", "unknown-accelerators"}}) {
    INFO(kind);
    const Hosts hosts;
    const auto inventory = inventoryOfPatient(node);
    hosts.write("yesterday/n1", replaced(inventory, from, before.empty() ? from : before));
    hosts.write("today/n1", replaced(inventory, from, after));
    for (const std::string operands : {"yesterday/n1 today/n1", "today --baseline yesterday"}) {
      CHECK_THAT(hosts.topo(Exit::Findings, "diff " + operands).out, says("[" + kind + "]"));
      CHECK(hosts.topo(Exit::Findings, "diff -f hosts " + operands).out.empty() == !needsWork);
    }
    hosts.topo(Exit::Clean, "diff today/n1 today/n1");
  }
}

TEST_CASE("counts and NVLink domains that each host has for itself split no fleet", "[cli]") {
  const auto inventory = inventoryOfPatient(Patient());
  const Hosts hosts;
  for (int host = 1; host <= 60; ++host) {
    const auto own =
        replacedAll(inventory, R"("clique":null)", fmt::format(R"("clique":"rack{}:1")", host / 18));
    hosts.add("n", host, host,
              replaced(own, R"("memory_errors":null)", fmt::format(R"("memory_errors":{})", host + 2)));
  }
  hosts.topo(Exit::Clean, "diff hosts");
  const auto text = hosts.topo(Exit::Clean, "check hosts").out;
  CHECK(occurrences(text, "[uncorrected-errors]") == 1);
  CHECK_THAT(text, says("n[1-60]: warning: GPU 0000:13:00.0 has counted 3 to 62 uncorrected memory errors") &&
                       says("60 degraded"));
}

TEST_CASE("one fault with other values is one finding, and no host is given another's words", "[cli]") {
  const Hosts hosts;
  hosts.add("n", 1, 2, withPortAt(soundFile(), 100));
  hosts.add("n", 3, 3, withPortAt(soundFile(), 50));
  const auto text = hosts.topo(Exit::Findings, "check hosts").out;
  CHECK(occurrences(text, "[port-slow]") == 1);
  CHECK_THAT(text, says("n[1-3]: error: port mlx5_0 runs at 100 Gb/s") &&
                       says("on n3: port mlx5_0 runs at 50 Gb/s"));
}

TEST_CASE("what diff could not read, or was told to pass over, is no sameness", "[cli]") {
  const Hosts hosts;
  const auto inventory = inventoryOfPatient(Patient());
  hosts.write("good", inventory);
  hosts.write("unread", replaced(inventory, R"("unread_files":[])",
                                 R"("unread_files":["/sys/x: Input/output error"])"));
  for (const std::string operands : {"good unread", "good --baseline unread"})
    CHECK_THAT(hosts.topo(Exit::Trouble, "diff " + operands).out,
               says("unread: could not read /sys/x") && !says("no hardware difference"));
  hosts.topo(Exit::Clean, "diff good unread --ignore not-checked");
  CHECK_THAT(hosts.topo(Exit::Trouble, "diff good good --nics mlx_5").err, says("--nics names mlx_5"));
  CHECK_THAT(hosts.topo(Exit::Trouble, "diff good good --gpus 0,9").err, says("--gpus names 9"));
  hosts.write("node.xml", hosts.topo(Exit::Clean, "dump good").out);
  CHECK(hosts.topo(Exit::Trouble, "validate node.xml --against unread -f json").json()["verdict"] ==
        "undecided");
}

TEST_CASE("a node is not drained for being better than the expected one", "[cli]") {
  const Hosts hosts;
  hosts.write("sound.xml", soundFile());
  hosts.write("slow.xml", withPortAt(soundFile(), 100));
  CHECK_THAT(hosts.topo(Exit::Clean, "check sound.xml --expect slow.xml").out,
             says("warning: the expected node has a fault of its own, port-slow") && !says("hurts"));
  hosts.topo(Exit::Findings, "check slow.xml --expect sound.xml");
  // Alone, a port that costs an eighth is a warning. It is an error once the user has said what to expect.
  hosts.write("board.xml", kSwitchBoard.xml());
  run(Exit::Findings, "check - --expect " + hosts.path("board.xml"), withPortAt(kSwitchBoard.xml(), 200));
  const auto inventory = inventoryOfPatient(Patient());
  hosts.write("old.json", inventory);
  hosts.write("new.json", replacedAll(inventory, "113-TEST", "113-UPGRADE"));
  CHECK_THAT(hosts.topo(Exit::Clean, "check new.json --expect old.json -f line").out,
             says("firmware") && !says("hurts"));
}

TEST_CASE("the sound few are the reference of a faulty majority", "[cli]") {
  const Hosts hosts;
  hosts.add("slow", 1, 3, replacedAll(kSwitchBoard.xml(), "400000", "200000"));
  hosts.add("sound", 1, 2, kSwitchBoard.xml());
  for (const std::string command : {"diff", "check"})
    CHECK(hosts.topo(Exit::Findings, command + " hosts -f hosts").out == "slow[1-3]\n");
  const auto log = replaced(hostLog("n1", 0, 3), "nChannels 4", "nChannels 2") +
                   replaced(hostLog("n2", 1, 3), "nChannels 4", "nChannels 2") + hostLog("n3", 2, 3);
  CHECK_THAT(run("log -", log).out, says("warning: n[1-2] differ"));
}

TEST_CASE("a device is missed by how many hosts have it", "[cli]") {
  const auto whole = kSwitchBoard.xml();
  const auto lacking = run("trim - --nics ^mlx5_3", whole).out;
  const auto verdictOf = [&](int having, int others) {
    const Hosts hosts;
    hosts.add("whole", 1, having, whole);
    hosts.add("lacking", 1, others, lacking);
    return shell("topo check hosts -f json || true", hosts.root()).json();
  };
  CHECK(verdictOf(4, 2)["unhealthy"] == nlohmann::json{"lacking1", "lacking2"});
  CHECK(rulesIn(verdictOf(3, 1)) == "error differs-from-fleet\n");
  CHECK(verdictOf(2, 1)["verdict"] == "degraded");
  CHECK(verdictOf(3, 2)["verdict"] == "degraded");
}

TEST_CASE("one host's extra NIC, newer firmware or other design drains nobody", "[cli]") {
  const Patient node;
  const Hosts hosts;
  hosts.add("n", 1, 6, inventoryOfPatient(node));
  hosts.add("newer", 1, 1, replacedAll(inventoryOfPatient(node), "113-TEST", "113-UPGRADE"));
  hosts.add("other", 1, 2, kSwitchBoard.xml());
  Patient richer;
  richer.addFunction("pci0000:f0", "0000:f0:00.0", kAdapter);
  richer.addRdmaPort("0000:f0:00.0", "mlx5_9");
  hosts.add("richer", 1, 1, inventoryOfPatient(richer));
  CHECK(hosts.topo(Exit::Findings, "diff hosts -f hosts").out.empty());
  CHECK(hosts.topo(Exit::Clean, "check hosts -f json").json()["verdict"] == "healthy");
}

TEST_CASE("each design has its own expected node", "[cli]") {
  const Hosts hosts;
  hosts.add("amd", 1, 1, kMeshBoard.xml());
  hosts.add("amd", 2, 2, run("trim - --nics ^mlx5_3", kMeshBoard.xml()).out);
  hosts.add("nvidia", 1, 1, replacedAll(kSwitchBoard.xml(), "143", "106"));
  CHECK(hosts.topo(Exit::Findings, "check hosts --expect hosts/amd1 --expect hosts/nvidia1 -f hosts").out ==
        "amd2\n");
  CHECK_THAT(hosts.topo(Exit::Findings, "check hosts --expect hosts/amd1").out,
             says("nvidia1: warning: no expected node is of this design") &&
                 says("nvidia1: checked, but not compared"));
  hosts.topo(Exit::Findings, "check hosts/amd2 --expect hosts/nvidia1 --expect hosts/amd1");
}

TEST_CASE("hosts that a range skips, or that ssh did not reach, are named", "[cli]") {
  const auto inventory = inventoryOfPatient(Patient());
  const Hosts hosts;
  for (const int host : {8, 9, 11, 12, 101, 102}) hosts.add("n", host, host, inventory);
  for (const std::string command : {"diff", "check"}) {
    CHECK_THAT(hosts.topo(Exit::Clean, command + " hosts").out, says("\nn10: not among the answers"));
    const auto stream = inventory + inventory + "ssh: connect to host n3 port 22: No route to host\n";
    CHECK_THAT(run(Exit::Trouble, command + " -", stream).out, says("n3: unreadable"));
  }
  CHECK_THAT(run(Exit::Trouble, "check -", inventory + "clush: n2: exited with exit code 255\n").out,
             says("n2: unreadable"));
}

TEST_CASE("hosts that share a fault are planned once", "[cli]") {
  const Hosts hosts;
  hosts.write("good.xml", soundFile());
  for (int host = 0; host < 200; ++host)
    hosts.add("n", host, host,
              replacedAll(withPortAt(soundFile(), 100), "guid=\"0x", fmt::format("guid=\"0x{:x}", host + 1)));
  const auto report = hosts.topo(Exit::Findings, "check hosts --expect good.xml -f json").json();
  REQUIRE(report["diagnostics"].size() == 1);
  CHECK(report["diagnostics"][0]["range"] == "n[0-199]");
}

TEST_CASE("a difference costs what the plans of the two hosts say", "[cli]") {
  // Two ports of one adapter share its GUID, and the search treats them so.
  const auto shared = replaced(replaced(kSwitchBoard.xml(), "0xa1", "0xa0"), "0xa3", "0xa2");
  const auto slow = replacedAll(shared, "400000", "200000");
  const Hosts hosts;
  hosts.add("n", 1, 3, shared);
  hosts.add("n", 4, 4, slow);
  const auto cost = hosts.topo(Exit::Findings, "diff hosts -f json").json()["groups"][1]["costs"][0];
  CHECK(cost["before"] == planOf(shared)["all_reduce"]);
  CHECK(cost["after"] == planOf(slow)["all_reduce"]);
}

TEST_CASE("every report in JSON has a verdict and gaps", "[cli]") {
  for (const std::string command :
       {"validate node.xml", "graph-load graph.xml", "check node.json", "check hosts", "diff hosts",
        "plan node.xml", "bind node.json", "log job.log", "memory --trace trace.csv"}) {
    INFO(command);
    const auto report = shell("topo " + command + " -f json || (($? == 1))", kExampleFolder).json();
    CHECK(report["verdict"].is_string());
    CHECK(report["gaps"].is_array());
  }
}

TEST_CASE("the states of drivers, fabrics and settings have their findings", "[cli]") {
  const Patient node;
  const auto inventory = inventoryOfPatient(node);
  const auto checkWith = [&](Exit demanded, std::string_view from, std::string_view to) {
    return run(demanded, "check -", replaced(inventory, from, to)).out;
  };
  CHECK_THAT(checkWith(Exit::Findings, R"("failed_sources":[])",
                       R"("failed_sources":[{"kind":"mismatch","source":"NVML","cause":"failed"}])"),
             says("[driver-mismatch]"));
  CHECK_THAT(checkWith(Exit::Findings, R"("fabric_state":null)", R"("fabric_state":"not-started")"),
             says("[fabric-registration]"));
  const std::string unknown = R"("fabric_state":null,"fabric_status":null,"fabric_health":null)";
  CHECK_THAT(checkWith(Exit::Clean, unknown, R"("fabric_state":"complete","fabric_health":"0xa9")"),
             says("reduced bandwidth [fabric-degraded]"));
  CHECK_THAT(checkWith(Exit::Clean, unknown, R"("fabric_state":"complete","fabric_health":"0xaa")"),
             !says("fabric"));
  node.write("etc/rccl.conf", "NCCL_IB_DISABLE=1\n");
  CHECK_THAT(node.check(Exit::Clean).out, says("[setting-disables]"));
}

TEST_CASE("a relay in another group stops the job", "[cli]") {
  const auto xml = sourceFile("tests/cases/plan/relay-in-another-group/node.xml");
  CHECK_THAT(run(Exit::Findings, "plan - --nodes 1", xml).out, says("[plan-aborts]") && says("GPU3"));
  CHECK_THAT(run("plan - --nodes 1 --env NCCL_NET_DISABLE_INTRA=1", xml).out, !says("[plan-aborts]"));
}

TEST_CASE("a library that lists fewer GPUs than the kernel is named", "[cli]") {
  auto snapshot = nlohmann::json::parse(run("snapshot " + Patient().root()).out);
  const auto checkWith = [&](const std::vector<int>& buses) {
    auto devices = nlohmann::json::array();
    for (const int bus : buses) devices.push_back({{"busid", fmt::format("0000:{:x}:00.0", bus)}});
    snapshot["vendors"]["amd-smi"] = nlohmann::json{{"failure", ""}, {"devices", devices}}.dump();
    return run("check -", snapshot.dump()).out;
  };
  CHECK_THAT(checkWith({0x13, 0x23, 0x33}),
             says("a driver on GPU 0000:43:00.0, which") && says("[sources-disagree]"));
  CHECK_THAT(checkWith({0x13, 0x23, 0x33, 0x43}), !says("[sources-disagree]"));
}

}  // namespace
}  // namespace topo::test
