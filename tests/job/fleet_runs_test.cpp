#include <fmt/format.h>

#include "support/run.hpp"
#include "support/scratch.hpp"
#include "support/test_tables.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

/// n1 to n6 have eight H100s, and m1 to m4 eight MI300Xs. All have sound runs.
class TestedFleet : public Scratch {
 public:
  explicit TestedFleet(const std::string& domain = "") {
    for (const auto& [letter, example, count] :
         {std::tuple('n', "h100.xml", 6), std::tuple('m', "mi300x.xml", 4)}) {
      auto node = run(fmt::format("dump {}{} -f inventory", kExampleFolder, example)).json();
      for (int host = 1; host <= count; ++host) {
        const auto name = fmt::format("{}{}{}", letter, host, domain);
        node["name"] = name;
        write("hosts/" + name + ".json", node.dump());
      }
    }
    runPairs('n', 6, 460);
    runPairs('m', 4, 300);
  }

  /// Runs each host of a design with the next, in a circle. `slow` then reaches only that share.
  void runPairs(char letter, int count, double peak, const std::string& slow = "", double share = 1) const {
    for (int host = 1; host <= count; ++host) {
      const std::vector pair{fmt::format("{}{}", letter, host),
                             fmt::format("{}{}", letter, host % count + 1)};
      write("runs/" + pair.front(),
            testTable(pair, pair.front() == slow || pair.back() == slow ? peak * share : peak));
    }
  }

  Outcome check(Exit demanded, const std::string& arguments) const {
    return shell(demanded, "topo check --runs runs " + arguments, root());
  }
};

TEST_CASE("runs are set only beside those of their own design", "[job]") {
  const TestedFleet fleet;
  CHECK(fleet.check(Exit::Clean, "hosts -f json").json()["verdict"] == "healthy");
  CHECK_THAT(shell("topo log runs", fleet.root()).out, says("job-slow-host"));
}

TEST_CASE("a slow host is degraded, and unhealthy if it loses a quarter", "[job]") {
  const std::string domain = GENERATE("", ".cluster.example");
  const TestedFleet fleet(domain);
  fleet.runPairs('n', 6, 460, "n3", 0.8);
  CHECK(fleet.check(Exit::Clean, "hosts -f json").json()["degraded"] == nlohmann::json{"n3" + domain});
  fleet.runPairs('n', 6, 460, "n3", 0.7);
  CHECK(fleet.check(Exit::Findings, "hosts -f hosts").out == "n3" + domain + '\n');
  CHECK_THAT(fleet.check(Exit::Findings, "hosts/n3*").out, says("job-slow-host"));
  CHECK_THAT(fleet.check(Exit::Clean, "hosts/n1*").out, !says("job-slow-host"));
  fleet.check(Exit::Clean, "hosts --ignore job-slow-host");
}

TEST_CASE("a design that is far below its plan on all hosts is not healthy, and is not drained", "[job]") {
  const TestedFleet fleet;
  fleet.runPairs('n', 6, 200);
  CHECK_THAT(fleet.check(Exit::Clean, "hosts").out,
             says("n[1-6]: warning: the test reaches 200 GB/s") && says("6 degraded"));
  fleet.runPairs('m', 4, 3);
  const auto report = fleet.check(Exit::Trouble, "hosts -f json").json();
  CHECK(report["verdict"] == "unhealthy");
  CHECK(report["undecided"].size() == 4);
  CHECK(report["unhealthy"].empty());
  fleet.check(Exit::Findings, "hosts/m1.json");
}

TEST_CASE("a host without a run is undecided, and runs on two designs have no certain plan", "[job]") {
  const TestedFleet fleet;
  for (const auto* first : {"m1", "m2", "m3", "m4"}) fleet.write(std::string("runs/") + first, "");
  CHECK(fleet.check(Exit::Trouble, "hosts -f json").json()["undecided"].size() == 4);
  fleet.write("runs/m1", testTable({"m1", "m2", "m3", "m4", "n1"}, 5));
  CHECK(fleet.check(Exit::Trouble, "hosts -f json").json()["verdict"] == "unhealthy");
  fleet.write("runs/m1", testTable({"m1", "m2", "m3", "m4", "n1"}, 150));
  CHECK_THAT(
      fleet.check(Exit::Trouble, "hosts").out,
      says("m[1-4]: warning: the bandwidth went unchecked: its runs are far below") && !says("not compared"));
  fleet.write("runs/m1", testTable({"m1", "m2", "m3", "m4", "n1"}, 300));
  fleet.check(Exit::Clean, "hosts --strict");
  CHECK_THAT(shell(Exit::Trouble, "topo check hosts --runs job.log", kExampleFolder).err,
             says("job.log: holds no table"));
}

TEST_CASE("one node answers for its own runs, and for no others", "[job]") {
  const TestedFleet fleet;
  fleet.write("runs/n3", testTable({"n3", "n4.cluster.example"}, 40));
  CHECK_THAT(fleet.check(Exit::Findings, "hosts/n3.json --strict").out, says("a run on"));
  const auto table = testTable({"n5", "n6"}, 460);
  fleet.write("runs/cut", table.substr(0, table.find("  8589934592  ")));
  fleet.check(Exit::Clean, "hosts/n1.json --strict");
  fleet.check(Exit::Trouble, "hosts/n5.json");
}

TEST_CASE("a run on all hosts that hangs or computes wrongly leaves them undecided", "[job]") {
  const TestedFleet fleet;
  const auto table = testTable({"n1", "n2", "n3", "n4", "n5", "n6"}, 340);
  fleet.write("runs/all", table.substr(0, table.find("     1048576  ")));
  CHECK(fleet.check(Exit::Trouble, "hosts -f json").json()["undecided"].size() == 6);
  fleet.write("runs/all", replacedAll(table, "      0", "      7"));
  const auto report = fleet.check(Exit::Trouble, "hosts -f json").json();
  CHECK(report["verdict"] == "unhealthy");
  CHECK(report["undecided"].size() == 6);
}

TEST_CASE("a node whose one run is slow with an unknown partner is undecided", "[job]") {
  const TestedFleet fleet;
  fleet.remove("runs");
  fleet.write("runs/pair", testTable({"n1", "n2"}, 220));
  fleet.check(Exit::Trouble, "hosts/n1.json");
}

TEST_CASE("tables that do not name their collective are told apart by their files", "[job]") {
  const TestedFleet fleet;
  for (const auto& [name, peak] : {std::pair("all_gather", 340.0), std::pair("alltoall", 80.0)})
    fleet.write(fmt::format("runs/{}_perf.txt", name),
                replacedAll(testTable({"n1", "n2"}, peak), " sum", "none"));
  fleet.check(Exit::Clean, "hosts --strict");
}

TEST_CASE("a test that fails in CUDA names its host", "[job]") {
  const TestedFleet fleet;
  fleet.write("runs/failed",
              "n3: Test CUDA failure common.cu:891 'system not yet initialized'\n .. n3 pid 77: Test failure "
              "common.cu:842\n");
  CHECK(fleet.check(Exit::Findings, "hosts -f hosts").out == "n3\n");
}

}  // namespace
}  // namespace topo::test
