#include <fmt/format.h>

#include <map>
#include <random>
#include <set>

#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/diff/host_names.hpp"
#include "topo/diff/host_range.hpp"
#include "topo/diff/spelling.hpp"
#include "topo/diff/stream.hpp"

namespace topo::test {
namespace {

std::vector<std::string> namesFor(const std::vector<std::string>& paths) {
  PathList list;
  for (const auto& path : paths) list.add(path);
  return hostNamesFor(list);
}

TEST_CASE("host ranges fold and expand", "[diff]") {
  CHECK(foldHosts({"gpu115", "gpu007", "gpu113", "gpu114", "login"}) == "gpu[007,113-115],login");
  CHECK(foldHosts({"n9", "n10", "r1n1", "r1n2", "r2n1", "r2n2"}) == "n[9-10],r[1-2]n[1-2]");
  CHECK(expandHosts("a[08-10],b[1-5/4]c") == std::vector<std::string>{"a08", "a09", "a10", "b1c", "b5c"});
  for (const char* bad : {"@compute", "a[1", "a]", "a[3-1]", "a[]", "a[1-9999999]", "[1-1001][1-1001]"})
    CHECK_THROWS(expandHosts(bad));
}

TEST_CASE("files name their hosts by the shortest path that tells them apart", "[diff]") {
  CHECK(namesFor({"x/a/topo.xml", "x/b/topo.xml", "x/n1", "p/c/t", "q/c/t"}) ==
        std::vector<std::string>{"a/topo", "b/topo", "n1", "p/c/t", "q/c/t"});
}

TEST_CASE("streams are taken apart, however the engine mangled them", "[diff]") {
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
  CHECK(hostsIn("Warning: from ssh\n<system/>\ntopo: error: x\n<system/>\n") ==
        Hosts{{"", "<system/>|topo: error: x|<system/>|"}});
  CHECK(hostsIn("a: topo: a remark\na: <system/>\na: bye\nsrun: error: n[3-4]: tasks 2-3: Killed\n") ==
        Hosts{{"a", "<system/>|"}, {"n3", "tasks 2-3: Killed|"}, {"n4", "tasks 2-3: Killed|"}});
  CHECK(hostsIn("srun: error: n2: task 1: Exited\n1: topo: error: x\n") == Hosts{{"n2", "topo: error: x|"}});
  CHECK(hostsIn("1: topo: error: x\nsrun: error: n2: task 1: Exited\n") == Hosts{{"n2", "topo: error: x|"}});
  const auto piece = "<system a=\"" + std::string(1013, 'x');
  CHECK(hostsIn("0: " + piece + "\n0: \"/>\n")["0"] == piece + "\"/>\n|");
}

TEST_CASE("unreadable and silent hosts are listed, and the rest compared", "[diff]") {
  const auto slow = replaced(kNcclFile, "400000", "200000");
  const auto stream = labelled("n3", slow) + labelled("n1", kNcclFile) +
                      labelled("n4", kNcclFile.substr(0, 300) + '\n') + labelled("n2", kNcclFile) +
                      "n5: command not found\n";
  const auto outcome = run(Exit::Trouble, "diff - --hosts 'n[1-7]' -f json", stream);
  CHECK(outcome.json()["groups"][0]["hosts"] == nlohmann::json{"n1", "n2"});
  CHECK(outcome.json()["groups"][0]["differences"].empty());
  CHECK(outcome.json()["unreadable"] == nlohmann::json{"n4", "n5"});
  CHECK(outcome.json()["silent"] == nlohmann::json{"n6", "n7"});
  CHECK(run(Exit::Trouble, "diff - -f hosts", stream).out == "n3\n");
  const Scratch scratch;
  CHECK(run(Exit::Trouble, "diff - -f hosts --baseline " + scratch.write("slow.xml", slow), stream).out ==
        "n[1-2]\n");
  run(Exit::Trouble, "diff -", kNcclFile);
}

TEST_CASE("a host that lacks a value does not hide the others' disagreement", "[diff]") {
  const auto unknown = replaced(kNcclFile, " speed=\"400000\"", "");
  std::string stream = labelled("k1", kNcclFile) + labelled("k2", kNcclFile) +
                       labelled("slow", replaced(kNcclFile, "400000", "200000"));
  for (const char* host : {"a", "b", "c"}) stream += labelled(host, unknown);
  CHECK(run(Exit::Findings, "diff - -f hosts", stream).out == "slow\n");
  const auto partial = replaced(kNcclFile, " affinity=\"000000ff\"", "");
  CHECK(run(Exit::Findings, "diff - -f hosts",
            labelled("a", unknown) + labelled("b", partial) +
                labelled("c", replaced(partial, "400000", "200000")))
            .out == "c\n");
}

TEST_CASE("a fleet in which every host differs has a short report", "[diff]") {
  std::string stream;
  for (int i = 0; i < 300; ++i)
    stream += labelled(fmt::format("n{}", i), replaced(kNcclFile, "400000", std::to_string(1000 + i)));
  const auto report = run(Exit::Findings, "diff -", stream).out;
  CHECK(occurrences(report, "\n") < 120);
  CHECK_THAT(report, says("and 279 more groups") && says("300 hosts compared: 299 differ"));
}

TEST_CASE("planted faults come back exactly", "[diff]") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  std::mt19937 random(seed);
  const auto sound = randomTopology(random);
  const std::map<std::string, std::string> faults{
      {"missing 0000:1b:00.0", run("trim - --nics ^=mlx5_0", sound).out},
      {"nic-speed mlx5_0", replaced(sound, "400000", "100000")},
      {"nic-name mlx5_0", replaced(sound, "mlx5_0", "mlx5_77")},
      {"affinity 0", replaced(sound, "000000ff", "0000007f")},
      {"link-width 0000:1b:00.0", replaced(sound, R"(0x020700" link_speed="32.0 GT/s PCIe" link_width="16)",
                                           R"(0x020700" link_speed="32.0 GT/s PCIe" link_width="8)")}};
  const Scratch scratch;
  std::map<std::string, std::set<std::string>> planted;
  for (int i = 0; i < 150; ++i) {
    const auto host = fmt::format("gpu{:03}", i);
    const auto fault = random() % 8 == 0
                           ? std::next(faults.begin(), static_cast<std::ptrdiff_t>(random() % faults.size()))
                           : faults.end();
    planted[fault == faults.end() ? "" : fault->first].insert(host);
    auto xml = replacedAll(fault == faults.end() ? sound : fault->second, "guid=\"0x",
                           fmt::format("guid=\"0x{:x}", i + 1));
    if (random() % 2 == 0) xml = replacedAll(xml, "32.0 GT/s PCIe", "32 GT/s");
    if (random() % 3 == 0)
      xml = replaced(xml, "class=\"0x030200\"", R"(class="0x030200" current_link_speed="2.5 GT/s PCIe")");
    scratch.write(host, respelt(xml, random));
  }
  const auto report = run(Exit::Findings, "diff -f json " + scratch.root()).json();
  std::map<std::string, std::set<std::string>> found;
  for (const auto& group : report["groups"]) {
    std::string key;
    for (const auto& each : group["differences"])
      key += each["kind"].get<std::string>() + ' ' + each["subject"].get<std::string>();
    CHECK(found.emplace(key, group["hosts"].get<std::set<std::string>>()).second);
  }
  CHECK(found == planted);
}

TEST_CASE("a fleet may hold trees, snapshots and inventories, also in a stream", "[diff]") {
  const Scratch fleet;
  for (const char* host : {"n1", "n2"}) FakeMachine(fleet.path(host)).addNode();
  FakeMachine(fleet.path("n2")).setPort("mlx5_1", "rate", "200 Gb/sec (4X HDR)");
  const auto snapshot = run("snapshot --sysroot " + fleet.path("n1")).out;
  const auto slow = run("dump -f inventory " + fleet.path("n2")).out;
  fleet.write("n3.json", snapshot);
  CHECK(run(Exit::Findings, "diff -f hosts " + fleet.root()).out == "n2\n");
  const auto stream = labelled("a", snapshot) + "b: Welcome {you}\n" + labelled("b", slow) +
                      labelled("c", run("dump -", snapshot).out);
  const auto difference = run(Exit::Findings, "diff - -f json", stream).json()["groups"][1]["differences"][0];
  CHECK(difference["device"] == "0000:24:00.0");
  CHECK(difference["before"] == 400000);
  CHECK(difference["after"] == 200000);
}

TEST_CASE("a nameless host may have an interface that is named after its address", "[diff]") {
  const Spelling spelling(R"(<system version="1"><net name="enx00e04c680a1b"/></system>)");
  CHECK(spelling.systemName.empty());
  CHECK_THAT(spelling.text, says(R"(name="enx"/>)"));
}

TEST_CASE("a stream's hosts keep their names with any line ending, and as addresses in brackets", "[diff]") {
  const auto hostsOf = [](const std::string& stream) {
    return run("diff - -f json", stream).json()["groups"][0]["hosts"];
  };
  CHECK(hostsOf(replacedAll(labelled("a", kNcclFile) + labelled("b", kNcclFile), "\n", "\r")) ==
        nlohmann::json{"a", "b"});
  CHECK(hostsOf(labelled("[fe80::1]", kNcclFile) + labelled("[fe80::2]", kNcclFile)) ==
        nlohmann::json{"fe80::1", "fe80::2"});
}

}  // namespace
}  // namespace topo::test
