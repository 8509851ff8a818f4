#include "support/run.hpp"

#include <fmt/format.h>

#include "support/fake_machine.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("help and version are commands too", "[cli]") {
  CHECK(run("help").out == run("--help").out);
  CHECK(run("help plan").out == run("plan --help").out);
  CHECK(run("version").out == run("--version").out);
  CHECK_THAT(run(Exit::Trouble, "help pln").err, says("did you mean plan?"));
}

TEST_CASE("an output's ending chooses the format, unless one is given", "[cli]") {
  const Scratch folder;
  const auto written = [&](const std::string& name, const std::string& options) {
    run(fmt::format("dump {}node.xml -o {} {}", kExampleFolder, folder.path(name), options));
    return folder.read(name);
  };
  CHECK(written("a.SVG", "").starts_with("<svg"));
  CHECK(written("b.svg", "-f xml").starts_with("<system"));
  CHECK(written("c.txt", "").starts_with("<system"));
}

TEST_CASE("a NIC goes by its column in the matrix too", "[cli]") {
  const auto [byColumn, byName] = GENERATE(table<std::string, std::string>(
      {{"plan node.xml --without NIC1 --set NIC2=100G", "plan node.xml --without mlx5_1 --set mlx5_2=100G"},
       {"trim node.xml --nics NIC1,NIC3", "trim node.xml --nics =mlx5_1,mlx5_3"},
       {"detect node.json --nics ^NIC0", "detect node.json --nics ^mlx5_0"},
       {"bind node.json --nics NIC2", "bind node.json --nics mlx5_2"}}));
  CHECK(shell("topo " + byColumn, kExampleFolder).out == shell("topo " + byName, kExampleFolder).out);
  CHECK_THAT(shell(Exit::Trouble, "topo plan node.xml --without NIC4", kExampleFolder).err,
             says("its matrix has 4 NICs"));
  CHECK_THAT(shell(Exit::Trouble, "topo check hosts --nics NIC1", kExampleFolder).err,
             says("one node's matrix"));
}

TEST_CASE("a node that records no name goes by its file's", "[cli]") {
  const Scratch folder;
  const auto named = sourceFile("share/examples/hosts/gpu001.xml");
  const auto path = folder.write("rack/n7.xml", replaced(named, R"( name="gpu001")", ""));
  CHECK(run("dump -f tree " + path).out.starts_with("n7 "));
  CHECK_THAT(run("check " + path).out, says("n7: "));
  CHECK_THAT(run("plan " + path).out, says(" n7") && !says("n7.xml"));
}

TEST_CASE("detect remarks on a machine that has no GPU", "[cli]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 0);
  CHECK_THAT(detect(machine).err, says("found no GPU or NPU"));
  CHECK_THAT(run("detect " + kExampleFolder + "node.json").err, !says("found no GPU"));
}

TEST_CASE("plan and dump take this machine when given nothing", "[cli][live]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 4);
  CHECK(runLive(machine, "dump").out == runLive(machine, "dump live").out);
  CHECK(runLive(machine, "plan").out == runLive(machine, "plan live").out);
}

}  // namespace
}  // namespace topo::test
