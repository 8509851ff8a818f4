#include "support/run.hpp"

namespace topo::test {
namespace {

TEST_CASE("help has examples, and --version works", "[cli]") {
  for (const std::string command : {"detect", "dump", "trim", "validate", "graph-load", "diff", "check",
                                    "snapshot", "memory", "explain"}) {
    CHECK_THAT(run("--help").out, says("  " + command + ' '));
    CHECK_THAT(run(command + " --help").out, says("Examples:") && says("topo " + command));
  }
  CHECK(run("--version").out.starts_with("topo 0."));
}

TEST_CASE("misuse is status 2, with nothing on standard output", "[cli]") {
  for (const char* arguments :
       {"", "dump", "dump - -f yaml", "detect --probe smi", "detect --probe-timeout soon", "detect extra",
        "validate - --complete --against live", "trim - --map m", "memory --at end",
        "diff a b --ignore colour", "explain nothing"}) {
    INFO(arguments);
    const auto outcome = run(Exit::Trouble, arguments);
    CHECK(outcome.out.empty());
    CHECK_FALSE(outcome.err.empty());
  }
  CHECK_THAT(run(Exit::Trouble, "vaildate").err, says("did you mean validate?"));
}

}  // namespace
}  // namespace topo::test
