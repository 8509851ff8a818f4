#include "support/run.hpp"

namespace topo::test {
namespace {

TEST_CASE("help has examples, and --version works", "[cli]") {
  for (const std::string command : {"detect", "dump", "trim", "validate", "graph-load", "diff", "check",
                                    "snapshot", "memory", "explain", "plan", "log", "bind"}) {
    CHECK_THAT(run("--help").out, says("  " + command + ' '));
    CHECK_THAT(run(command + " --help").out, says("Examples:") && says("topo " + command));
  }
  CHECK_THAT(run("--help").out, says("Make a job fast:\n  plan ") && says("Keep a cluster sound:\n  check "));
  CHECK(run("--version").out.starts_with("topo 0."));
}

TEST_CASE("misuse is status 2, with nothing on standard output", "[cli]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "Look at a node"},
      {"trim", "NODE is required"},
      {"dump - -f yaml", "yaml"},
      {"detect --probe smi", "unknown probe"},
      {"detect --probe-timeout soon", "not a number of seconds"},
      {"detect extra", "extra"},
      {"validate - --complete --against live", "different questions"},
      {"trim - --map m", "needs --guest"},
      {"memory --at end", "needs --trace"},
      {"diff a b --ignore colour", "colour"},
      {"dump - -o ''", "--output is empty"},
      {"dump ''", "NODE is empty"},
      {"check --expect ''", "--expect is empty"},
      {"diff a --baseline ''", "--baseline is empty"},
      {"validate a --against ''", "--against is empty"},
      {"explain nothing", "\"nothing\""}};
  for (const auto& [arguments, message] : cases) {
    const auto outcome = run(Exit::Trouble, arguments);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, says(message));
  }
  CHECK_THAT(run(Exit::Trouble, "vaildate").err, says("did you mean validate?"));
}

TEST_CASE("a line of a file of options that lacks its = is named for that", "[cli]") {
  const Scratch folder;
  for (const std::string line : {"expect: node.xml", "expect node.xml", "--expect node.xml"}) {
    CHECK_THAT(
        run(Exit::Trouble, "check --config " + folder.write("c.conf", "[check]\nstrict\n" + line + '\n')).err,
        says("c.conf:3: this line lacks its \"=\""));
  }
}

TEST_CASE("a machine is named as an operand as well as by --sysroot", "[cli]") {
  for (const std::string command : {"detect", "snapshot", "check"}) {
    CHECK(shell("topo " + command + " node.json", kExampleFolder).out ==
          shell("topo " + command + " --sysroot node.json", kExampleFolder).out);
    CHECK_THAT(shell(Exit::Trouble, "topo " + command + " node.json --sysroot node.json", kExampleFolder).err,
               says("give one"));
  }
  CHECK_THAT(shell(Exit::Trouble, "topo memory node.json", kExampleFolder).err,
             says("a snapshot records no processes"));
}

}  // namespace
}  // namespace topo::test
