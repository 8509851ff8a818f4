#include <map>

#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/fleet/stream.hpp"

namespace topo::test {
namespace {

TEST_CASE("streams are taken apart, however the engine mangled them", "[fleet]") {
  const auto hostsIn = [](const std::string& stream) {
    std::map<std::string, std::string> hosts;
    StreamSplitter splitter(
        "stream", [&](const HostText& host) { hosts[host.label] += host.text + host.failure + '|'; });
    for (const char& c : stream) splitter.feed({&c, 1});
    splitter.finish();
    return hosts;
  };
  using Hosts = std::map<std::string, std::string>;
  CHECK(hostsIn("a: <system>\n 7: <system>\na: </system>b: <system/>\n 7: </system>\n") ==
        Hosts{{"a", "<system>\n</system>|"}, {"b", "<system/>|"}, {"7", "<system>\n</system>|"}});
  CHECK(hostsIn("b1: <system>\na: <cpu x=\"0b1: </system>\n") ==
        Hosts{{"a", "<cpu x=\"0|"}, {"b1", "<system>\n</system>|"}});
  CHECK(hostsIn("a: <cpu x=\"0b1: <system>\nb1: </system>\n")["b1"] == "<system>\n</system>|");
  CHECK(hostsIn("<!-- </system> -->\n<system>\n<system/><!-- end -->\n") ==
        Hosts{{"", "<system>\n|<system/>|"}});
  CHECK(hostsIn("a: topo: a remark\nclush: b: exited with exit code 3\n") ==
        Hosts{{"a", "topo: a remark|"}, {"b", "exited with exit code 3|"}});
  CHECK(hostsIn("b: Permission denied (publickey).\nclush: b: exited with exit code 255\n") ==
        Hosts{{"b", "Permission denied (publickey). (exited with exit code 255)|"}});
  CHECK(hostsIn("Warning: from ssh\n<system/>\ntopo: error: x\n<system/>\n") ==
        Hosts{{"", "<system/>|topo: error: x|<system/>|"}});
  CHECK(hostsIn("a: topo: a remark\na: <system/>\na: bye\nsrun: error: n[3-4]: tasks 2-3: Killed\n") ==
        Hosts{{"a", "<system/>|"}, {"n3", "tasks 2-3: Killed|"}, {"n4", "tasks 2-3: Killed|"}});
  CHECK(hostsIn("srun: error: n2: task 1: Exited\n1: topo: error: x\n") == Hosts{{"n2", "topo: error: x|"}});
  CHECK(hostsIn("1: topo: error: x\nsrun: error: n2: task 1: Exited\n") == Hosts{{"n2", "topo: error: x|"}});
  const auto piece = "<system a=\"" + std::string(1013, 'x');
  CHECK(hostsIn("0: " + piece + "\n0: \"/>\n")["0"] == piece + "\"/>\n|");
}

TEST_CASE("every engine's label names its host, and a message is none", "[fleet]") {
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

TEST_CASE("a stream's hosts keep their names with any line ending, and as addresses in brackets", "[fleet]") {
  const auto hostsOf = [](const std::string& stream) {
    return run("diff - -f json", stream).json()["groups"][0]["hosts"];
  };
  CHECK(hostsOf(replacedAll(labelled("a", kNcclFile) + labelled("b", kNcclFile), "\n", "\r")) ==
        nlohmann::json{"a", "b"});
  CHECK(hostsOf(labelled("[fe80::1]", kNcclFile) + labelled("[fe80::2]", kNcclFile)) ==
        nlohmann::json{"fe80::1", "fe80::2"});
}

TEST_CASE("hosts that an engine has folded, or glued to one that was cut short, are all there", "[fleet]") {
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

TEST_CASE("hwloc's XML comes in a stream too, with labels or without", "[fleet]") {
  const std::string loop = "for host in n1 n2 n3; do sed \"$script\" lstopo.xml; done";
  const auto hostsIn = [&](const std::string& script) {
    return shell(replaced(loop, "$script", script) + " | topo check - -f json", kExampleFolder)
        .json()["hosts"];
  };
  CHECK(hostsIn("s/^/$host: /") == nlohmann::json{"n1", "n2", "n3"});
  CHECK(hostsIn("").size() == 3);
}

TEST_CASE("a saved stream's nameless hosts are called after the file by every command", "[fleet]") {
  const Scratch scratch;
  const auto node = replaced(sourceFile("share/examples/node.xml"), " name=\"gpu001\"", "");
  scratch.write("saved", node + node);
  for (const std::string command : {"diff", "check"})
    CHECK_THAT(shell("topo " + command + " saved -f json", scratch.root()).out, says("saved.2"));
}

}  // namespace
}  // namespace topo::test
