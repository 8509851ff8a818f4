#include <tuple>

#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("a snapshot replays to the same bytes, whatever is asked", "[machine]") {
  FakeMachine machine;
  machine.addNode();
  machine.write("proc/sys/kernel/hostname", "caf\xe9\n");
  machine.write("etc/rccl.conf", "NCCL_TOPO_FILE=/etc/absent.xml\n");
  machine.write("etc/shadow", "never read");
  shell("topo snapshot --sysroot . -o s.json", machine.root());
  for (const std::string command : {"detect", "detect --for nccl", "detect --for sccl --nics lo",
                                    "detect --probe hip", "check", "snapshot"}) {
    const auto exit = command == "check" ? Exit::Findings : Exit::Clean;
    const auto live = shell(exit, "topo " + command + " --sysroot .", machine.root());
    const auto replay = shell(exit, "topo " + command + " --sysroot s.json", machine.root());
    CHECK(std::tie(replay.out, replay.err) == std::tie(live.out, live.err));
  }
  CHECK_THAT(machine.read("s.json"), !says("never read"));
}

TEST_CASE("a snapshot of this machine replays", "[machine]") {
  const Scratch scratch;
  shell("topo snapshot -o s.json", scratch.root());
  const auto detected = shell("topo detect", scratch.root()).out;
  CHECK_THAT(detected, says("<system"));
  CHECK(shell("topo detect --sysroot s.json", scratch.root()).out == detected);
  // Any verdict will do, but not a crash.
  const auto checked = [&](const std::string& node) {
    return shell("topo check " + node + "; status=$?; echo $status; ((status <= 2))", scratch.root()).out;
  };
  CHECK(checked("s.json") == checked(""));
}

TEST_CASE("files of every released format version open", "[machine]") {
  const auto topology = sourceFile("tests/cases/formats/topology-1.xml");
  CHECK(run("dump -", topology).out == topology);
  const auto safe = replacedAll(topology, " dev=", " number=");
  CHECK(run("detect --sysroot -", sourceFile("tests/cases/formats/snapshot-1.json")).out == safe);
  CHECK(run("dump -", sourceFile("tests/cases/formats/inventory-1.json")).out == safe);
}

TEST_CASE("what is not a snapshot is refused with the cause", "[machine]") {
  const auto good = sourceFile("tests/cases/formats/snapshot-1.json");
  const std::vector<std::pair<std::string, std::string>> cases{
      {good.substr(0, 500), "ends too soon"},
      {replaced(good, "\"version\": 1", "\"version\": 2"), "has version 2"},
      {"{}", "lacks \"format\""},
      {R"({"format": "topo-snapshot", "version": 1, "files": 3})", "damaged"},
      {std::string(100000, '['), "16 levels"}};
  for (const auto& [input, message] : cases) {
    const auto outcome = run(Exit::Trouble, "detect --sysroot -", input);
    CHECK_THAT(outcome.err, says(message));
  }
}

}  // namespace
}  // namespace topo::test
