// Cases in which a default once did harm.

#include <fmt/format.h>

#include "support/folder_cases.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("the defaults do no harm", "[cli]") {
  using enum Exit;
  checkCases(
      "defaults",
      {{"detect-pins-faults",
        "detect slow-port.json | topo plan - --against sound.json --nodes 2",
        Clean,
        {"160 GB/s"},
        {"down from"}},
       {"detect-pins-faults",
        "diff <(topo detect sound.json) <(topo detect slow-port.json)",
        Findings,
        {"[nic-speed]"}},
       {"detect-pins-faults",
        "detect gen4-slot.json --template 2>&1 >/dev/null",
        Clean,
        {"is narrow, Gen4 x16"}},
       {"dump-empty-attribute", "plan dump.xml --nodes 1", Clean, {"all-reduce"}},
       {"dump-empty-attribute", "dump dump.xml | topo validate -", Clean, {"loads in"}, {"note"}},
       {"dump-empty-attribute", "diff dump.xml dump.xml", Clean, {}},
       {"graph-net-numbers", "graph-load decimal.xml --topology node.xml", Findings, {"[graph-net-unknown]"}},
       {"graph-net-numbers", "graph-load hex.xml --topology node.xml", Clean, {}},
       {"graph-net-numbers",
        "graph-load hex.xml --topology <(topo trim node.xml --nics =mlx5_10)",
        Findings,
        {"[graph-net-unknown]"}}});
}

TEST_CASE("a nameless attribute is read past and can be fixed; a space before = is not one", "[cli]") {
  const Scratch folder;
  const auto dump = replaced(replacedAll(kNcclFile, "/>", " =\"\"/>"), "<nic>", "<nic =\"\" =\"\">");
  CHECK(run("dump -", dump).out == run("dump -", kNcclFile).out);
  CHECK_THAT(run("dump -", replaced(dump, "<nic ", "<nic label =\"\" ")).out, says("<nic label=\"\">"));
  run("validate --fix " + folder.write("dump.xml", dump));
  CHECK(folder.read("dump.xml") == kNcclFile);
}

TEST_CASE("--fix touches only topology and graph files, and a search passes over other XML", "[cli]") {
  const Scratch folder;
  const auto foreign = sourceFile("tests/cases/defaults/fix-rewrites-foreign-xml/build.xml");
  const std::string namesake = "<?xml version=\"1.0\"?>\n<system>\n\t<user name='a'/>\n</system>\n";
  folder.write("build.xml", foreign);
  folder.write("lstopo.xml", sourceFile("share/examples/lstopo.xml"));
  CHECK_THAT(shell(Exit::Trouble, "topo validate .", folder.root()).err, says("nothing to validate"));

  folder.write("topo.xml", "<?xml version=\"1.0\"?>\n" + kNcclFile);
  CHECK_THAT(shell("topo validate --fix .", folder.root()).err,
             says("./build.xml: passed over") && says("./lstopo.xml: passed over"));
  CHECK(folder.read("topo.xml") == kNcclFile);

  folder.write("users.xml", namesake);
  CHECK_THAT(shell(Exit::Findings, "topo validate --fix build.xml users.xml", folder.root()).err,
             says("users.xml: left as it is"));
  CHECK(folder.read("build.xml") == foreign);
  CHECK(folder.read("users.xml") == namesake);
}

TEST_CASE("a search does not pass over a topology file that is damaged", "[cli]") {
  for (const auto& damaged :
       {std::string(), replacedAll(kNcclFile, "system", "topology"), std::string("<Sytem version=\"1\"/>"),
        kNcclFile.substr(kNcclFile.find("<cpu")), std::string("404: Not Found")}) {
    const Scratch folder;
    folder.write("good.xml", kNcclFile);
    folder.write("damaged.xml", damaged);
    CHECK_THAT(run(Exit::Findings, "validate --strict " + folder.root()).out, says("damaged.xml:"));
  }
}

TEST_CASE("a snapshot keeps only the settings that topo reads", "[cli]") {
  const FakeMachine machine;
  const auto site = sourceFile("tests/cases/defaults/snapshot-copies-whole-conf/site.conf");
  machine.makeDirectory("sys/bus/pci/devices");
  machine.write("etc/nccl.conf",
                site +
                    "NCCL_P2P_LEVEL=PIX # hunter2\nexport NCCL_CROSS_NIC=hunter2\nNCCL_IB_DISABLE hunter2\n"
                    "export NCCL_TOKEN=hunter2\nNCCL_NET=IB\rNCCL_TOKEN=hunter2\nNCCL_TOPO_FILE=/absent.xml");
  const auto snapshot = run("snapshot " + machine.root()).out;
  CHECK_THAT(snapshot, says("NCCL_IB_HCA=mlx5") && !says("hunter2") && !says("made-up") && !says("TOKEN"));
  CHECK_THAT(shell("topo check - --for nccl <" + machine.write("s.json", snapshot) + " || true").out,
             says("NCCL_P2P_LEVEL from /etc/nccl.conf:4") &&
                 says("\"export NCCL_CROSS_NIC\" from /etc/nccl.conf:5 sets nothing") &&
                 says("from /etc/nccl.conf:6 sets nothing") && says("/absent.xml cannot be read"));
  CHECK_THAT(shell("NCCL_CONF_FILE=$PWD/site.conf topo snapshot",
                   TOPO_SOURCE_DIR "/tests/cases/defaults/snapshot-copies-whole-conf")
                 .out,
             says("NCCL_IB_HCA=mlx5") && !says("hunter2") && !says("made-up"));
}

TEST_CASE("bind -f env passes no control character on", "[cli]") {
  const auto node = replacedAll(run("dump " + kExampleFolder + "node.json -f inventory").out, "mlx5_1",
                                R"(mlx\u001b[2J\n1)");
  CHECK_THAT(run("bind - -f env", node).out, says(R"(mlx\x1b[2J\n1)") && !says("\x1b"));
}

TEST_CASE("NCCL 2.22's two CollNet graphs of one id are no fault", "[cli]") {
  const auto collNet = [](int pattern) {
    return fmt::format(
        R"(<graph id="2" pattern="{}" crossnic="0" nchannels="0" speedintra="0" speedinter="0" )"
        R"(typeintra="LOC" typeinter="LOC" samechannels="0"/>)",
        pattern);
  };
  const auto withGraphs = [&](int first, int second) {
    return replaced(kGraphFile, "</graphs>", collNet(first) + collNet(second) + "</graphs>");
  };
  CHECK_THAT(run("graph-load - --for nccl-2.22.3 --strict", withGraphs(6, 3)).out, says("loads in"));
  CHECK_THAT(run("graph-load - --for nccl-2.22.3", withGraphs(3, 3)).out, says("[graph-ignored]"));
}

TEST_CASE("a graph file that is cut short is not rewritten in silence", "[cli]") {
  const auto cut = sourceFile("share/examples/graph.xml").substr(0, 300);
  CHECK(run(Exit::Findings, "graph-load - -f xml", cut).out.empty());
  CHECK_THAT(run(Exit::Trouble, "graph-load - -f xml --ignore truncated", cut).err, says("do not nest"));
}

}  // namespace

}  // namespace topo::test
