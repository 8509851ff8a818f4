// The public header, through the shared library alone.

#include <thread>

#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"
#include "topo/topo.hpp"

namespace topo::test {
namespace {

const std::string kExamples = TOPO_SOURCE_DIR "/share/examples/";

/// The example node as an inventory, with one piece of its text replaced.
Topology exampleWith(std::string_view from, std::string_view to) {
  const Scratch scratch;
  const auto inventory = Topology::load(kExamples + "node.json").write("inventory");
  return Topology::load(scratch.write("node.json", replaced(inventory, from, to)));
}

TEST_CASE("a loaded node keeps what no topology file holds", "[library]") {
  const auto node = Topology::load(kExamples + "node.json");
  const auto upgraded = exampleWith("113-TEST", "113-UPGRADE");
  REQUIRE(node.diff(upgraded).size() == 1);
  CHECK(node.diff(upgraded).front().kind == "firmware");
  CHECK(node.compare(upgraded).verdict == Verdict::Degraded);
  CHECK(node.compare(node).verdict == Verdict::Healthy);
  CHECK_THAT(upgraded.trim({"0", "", false}).write("inventory"), says("113-UPGRADE"));
  CHECK_THAT(upgraded.trim({"", "", true}).write("inventory"), !says("113-UPGRADE"));
  const auto smaller = node.compare(node.trim({"0-2", "", false}));
  CHECK(smaller.verdict == Verdict::Unhealthy);
  CHECK(smaller.changes.front().isWorse);
}

TEST_CASE("what went unread leaves a comparison and a check undecided", "[library]") {
  const auto unread = exampleWith(R"("unread_files":[])", R"("unread_files":["/sys/x: Input/output error"])");
  const auto comparison = Topology::load(kExamples + "node.json").compare(unread);
  CHECK(comparison.changes.empty());
  CHECK(comparison.verdict == Verdict::Undecided);
  const Scratch scratch;
  const auto health = check({scratch.write("unread.json", unread.write("inventory")), "", ""});
  CHECK(health.verdict == Verdict::Undecided);
  CHECK(!health.isHealthy);
  CHECK(health.gaps.front().what == "/sys/x");
  CHECK(health.gaps.front().matters);
  CHECK(check({kExamples + "hosts/gpu004.xml", kExamples + "node.json", ""}).verdict == Verdict::Unhealthy);
}

TEST_CASE("a node is planned alike from each form, and by several threads at once", "[library]") {
  const auto node = Topology::detect({kExamples + "node.json", ""});
  Topology::Plan other;
  std::thread thread([&] { other = node.plan(); });
  const auto plan = node.plan();
  thread.join();
  CHECK(plan.hosts == 2);
  CHECK(plan.allReduce > 0);
  CHECK(other.allReduce == plan.allReduce);
  CHECK(Topology::load(kExamples + "node.xml").plan().allReduce == plan.allReduce);
  CHECK(node.plan({1, ""}).hosts == 1);
  CHECK(node.trim({"", "mlx5_0", false}).plan().allReduce < plan.allReduce);
  CHECK_THROWS_AS(node.plan({2, "no-such-library"}), std::runtime_error);
}

TEST_CASE("devices, paths, views and validation come through", "[library]") {
  const auto node = Topology::load(kExamples + "node.json");
  CHECK(node.devices().front().kind == Topology::Device::Kind::Switch);
  CHECK(node.path("GPU0", "mlx5_0").type == "PIX");
  for (const auto* format : {"xml", "json", "tree", "paths", "matrix", "svg", "dot"})
    CHECK_THAT(node.write(format), says("mlx5_0"));
  CHECK(validate(kExamples + "mistakes.xml").verdict == Validation::Outcome::Rejected);
  CHECK_THROWS_AS(Topology::load(kExamples + "absent.xml"), std::runtime_error);
}

}  // namespace
}  // namespace topo::test
