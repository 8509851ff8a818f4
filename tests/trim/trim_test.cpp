#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/trim/selection.hpp"

namespace topo::test {
namespace {

TEST_CASE("keep marks protect a subtree and its ancestors, and every cpu stays", "[trim]") {
  const auto xml = run("trim -", replaced(replaced(kNcclFile, "<gpu dev=\"0\"", "<gpu keep=\"1\" dev=\"0\""),
                                          "<net ", "<net keep=\"true\" "))
                       .out;
  CHECK(occurrences(xml, "<pci") == 2);
  CHECK(occurrences(xml, "<cpu") == 2);
  CHECK_THAT(xml, says(R"(<gpu dev="0" sm="90" rank="0" gdr="1"/>)"));
  const auto unmarked = run(Exit::Trouble, "trim -", kNcclFile);
  CHECK_THAT(unmarked.err, says("no element has keep=\"1\"") && says("--template"));
}

TEST_CASE("a selection drops links to what it removes, and switches left empty", "[trim]") {
  const auto node = sourceFile("share/examples/node.xml");
  const auto xml = run("trim - --gpus 0,23:00.0 --nics =mlx5_0", node).out;
  CHECK(occurrences(xml, "<xgmi") == 2);
  CHECK(occurrences(xml, "<pci") == 5);
  CHECK(occurrences(xml, "<cpu") == 2);
  CHECK_THAT(run("trim - --gpus 0", replacedAll(kNcclFile, "1b:00.0\" count=\"6\" tclass=\"0x030200",
                                                "c1:00.0\" count=\"6\" tclass=\"0x068000"))
                 .out,
             says("<nvlink"));
  CHECK_THAT(run(Exit::Trouble, "trim - --gpus 2-4", node).err, says("there is no GPU 4"));
  run(Exit::Trouble, "trim - --nics eth", node);
  run(Exit::Trouble, "trim - --gpus x", node);
}

TEST_CASE("--nics follows NCCL_IB_HCA", "[trim]") {
  const auto keeps = [](const char* list, const char* name, int port) {
    return NicSelection(list).keeps({name, port, std::nullopt});
  };
  CHECK(keeps("mlx5_1", "mlx5_10", 1));
  CHECK_FALSE(keeps("=mlx5_1", "mlx5_10", 1));
  CHECK(keeps("^=mlx5_1,eth0", "mlx5_10", 1));
  CHECK_FALSE(keeps("^mlx", "mlx5_10", 1));
  CHECK(keeps("mlx4_0:2", "mlx4_0", 2));
  CHECK_FALSE(keeps("mlx4_0:2", "mlx4_0", 1));
  CHECK_THROWS(NicSelection("mlx5:one"));
}

TEST_CASE("a template holds nothing of one host", "[trim]") {
  const auto xml = run("trim - --template", sourceFile("share/examples/hosts/gpu004.xml")).out;
  for (const char* part : {"name=", "<gpu", "<nic", "current_"}) CHECK_THAT(xml, !says(part));
  CHECK(occurrences(xml, "<pci") == 11);
}

TEST_CASE("partitions at one address are selected by the numbers that the views show", "[trim]") {
  const auto kept = run("trim - --gpus 1", sourceFile("tests/cases/model/two-gpus-one-pci/node.xml")).out;
  CHECK(occurrences(kept, "<gpu ") == 1);
  CHECK_THAT(kept, says("mlopart=\"1\""));
}

TEST_CASE("--nics takes a rail and a plane, and any number may be empty", "[trim]") {
  for (const std::string list : {"mlx5_0:1:0:1", "mlx5_0::2", "=mlx5_0:1::"})
    CHECK_THAT(run("trim - --nics " + list, kNcclFile).out, says("mlx5_0"));
  CHECK_THAT(run(Exit::Trouble, "trim - --nics mlx5_0:2:0:1", kNcclFile).err, says("nothing matches"));
  CHECK_THAT(run(Exit::Trouble, "trim - --nics mlx5_0:1:0:1:1", kNcclFile).err, says("is not a name"));
}

TEST_CASE("trim --nics numbers the nets as detect --nics does", "[trim]") {
  FakeMachine machine;
  machine.addNode();
  const auto trimmedFile = run("trim - --nics mlx5_1,mlx5_3", detect(machine).out).out;
  CHECK_THAT(trimmedFile, says("name=\"mlx5_3\" number=\"1\""));
  CHECK(trimmedFile == detect(machine, "--nics mlx5_1,mlx5_3").out);
}

}  // namespace
}  // namespace topo::test
