#include <fmt/format.h>

#include <map>
#include <random>
#include <set>

#include "support/patient.hpp"
#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/fleet/host_names.hpp"

namespace topo::test {
namespace {

std::vector<std::string> namesFor(const std::vector<std::string>& paths) {
  PathList list;
  for (const auto& path : paths) list.add(path);
  return hostNamesFor(list);
}

TEST_CASE("files name their hosts by the shortest path that tells them apart", "[diff]") {
  CHECK(namesFor({"x/a/topo.xml", "x/b/topo.xml", "x/n1", "p/c/t", "q/c/t"}) ==
        std::vector<std::string>{"a/topo", "b/topo", "n1", "p/c/t", "q/c/t"});
  CHECK(namesFor({"m.json", "m.xml", "n.xml"}) == std::vector<std::string>{"m.json", "m.xml", "n"});
  CHECK(namesFor({"m.xml", "m.xml"}) == std::vector<std::string>{"m", "m"});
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
  CHECK(run(Exit::Trouble, "diff - -f hosts --baseline " + scratch.write("slow.xml", slow), stream)
            .out.empty());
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

TEST_CASE("among hosts that all differ, the best of the first is the reference", "[diff]") {
  const Patient node;
  const Scratch fleet;
  for (int host = 1; host <= 8; ++host) {
    node.setPort("mlx5_1", "rate", std::to_string(10 * host) + " Gb/sec");
    fleet.write("hosts/n" + std::to_string(host), detect(node).out);
  }
  CHECK(shell(Exit::Findings, "topo diff hosts -f hosts", fleet.root()).out == "n[1-7]\n");
}

}  // namespace
}  // namespace topo::test
