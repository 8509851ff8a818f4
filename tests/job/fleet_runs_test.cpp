#include <fmt/format.h>

#include "support/run.hpp"
#include "support/scratch.hpp"
#include "support/test_tables.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

/// n1 to n6 have eight H100s, and m1 to m4 eight MI300Xs.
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
  fleet.runPairs('n', 6, 460);
  fleet.runPairs('m', 4, 300);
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

TEST_CASE("a design that is far below its plan on all hosts is not healthy", "[job]") {
  const TestedFleet fleet;
  fleet.runPairs('n', 6, 100);
  CHECK_THAT(fleet.check(Exit::Clean, "hosts").out,
             says("n[1-6]: warning: the test reaches 100 GB/s") && says("6 degraded"));
}

TEST_CASE("hosts without a run are named, and runs of other hosts decide nothing", "[job]") {
  const TestedFleet fleet;
  fleet.runPairs('x', 3, 460);
  CHECK(fleet.check(Exit::Trouble, "hosts -f json").json()["verdict"] == "undecided");
  fleet.runPairs('n', 6, 460);
  CHECK_THAT(fleet.check(Exit::Clean, "hosts").out, says("m[1-4]: note: the bandwidth went unchecked"));
  CHECK_THAT(shell(Exit::Trouble, "topo check hosts --runs job.log", kExampleFolder).err,
             says("job.log: holds no table"));
}

}  // namespace
}  // namespace topo::test
