#include <algorithm>

#include "support/catch.hpp"
#include "support/elements.hpp"
#include "support/inventories.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/fabric/edits.hpp"
#include "topo/fabric/fusion.hpp"
#include "topo/fabric/link_loads.hpp"
#include "topo/fabric/path_matrix.hpp"

namespace topo::test {
namespace {

Fabric fabricIn(const std::string& xml) {
  const auto document = documentIn(xml);
  return fabricOf(Outline(document), newestRelease("nccl"));
}

TEST_CASE("a fabric outlives its file, and a copy can be changed alone", "[fabric]") {
  const auto original = fabricIn(kNcclFile);
  const auto gpus = original.all(NodeKind::Gpu);
  auto cut = original;
  for (const auto gpu : gpus)
    std::erase_if(cut.nodes[gpu].links, [](const Link& link) { return link.kind == LinkKind::GpuLink; });
  CHECK(Paths(cut, newestRelease("nccl")).hardware(gpus[0], gpus[1]).type == PathType::Pix);
  CHECK(Paths(original, newestRelease("nccl")).hardware(gpus[0], gpus[1]).type == PathType::Nvl);
  CHECK(original.nodes[gpus[1]].describe() == "GPU 0000:1b:00.0");
  CHECK(original.nodes[gpus[1]].asGpu().rank == 1);
}

TEST_CASE("the fabric that validation builds has the bandwidths too", "[fabric]") {
  const auto document = documentIn(kNcclFile);
  const Outline outline(document);
  Findings findings;
  const auto fabric = buildFabric(outline, newestRelease("nccl"), Merge::none(outline), findings);
  const auto gpus = fabric.all(NodeKind::Gpu);
  CHECK(fabric.nodes[gpus[0]].linkTo(gpus[1], LinkKind::GpuLink)->bandwidth == 6 * 20.6);
  CHECK(findings.all().empty());
}

TEST_CASE("each direction of a link has its own capacity", "[fabric]") {
  const auto fabric = fabricIn(kNcclFile);
  const Paths paths(fabric, newestRelease("nccl"));
  const auto gpu = fabric.all(NodeKind::Gpu).front();
  const auto net = fabric.all(NodeKind::Net).front();
  const Policy policy(paths);
  LinkLoads loads(policy);
  loads.charge({gpu, net, 40});
  loads.charge({net, gpu, 40});
  CHECK(std::ranges::count_if(loads.all(), &LinkLoad::isOverloaded) == 0);
  loads.charge({gpu, net, 9});
  REQUIRE(std::ranges::count_if(loads.all(), &LinkLoad::isOverloaded) == 2);
  CHECK(loads.all().front().load == 49);
}

TEST_CASE("an adapter's ports are fused into one net with the next free number", "[fabric]") {
  auto fabric =
      fabricIn(replaced(kNcclFile, "</nic>",
                        R"(<net name="mlx5_1" dev="1" speed="200000" port="2" guid="0x1" gdr="1"/></nic>)"));
  auto apart = newestRelease("nccl");
  apart.settings.mergesPorts = false;
  fusePorts(fabric, apart);
  REQUIRE(fabric.all(NodeKind::Net).size() == 2);
  fusePorts(fabric, newestRelease("nccl"));
  REQUIRE(fabric.all(NodeKind::Net).size() == 1);
  const auto net = fabric.all(NodeKind::Net).front();
  CHECK(fabric.labelOf(net) == "mlx5_0+mlx5_1");
  CHECK(fabric.nodes[net].asNet().dev == 2);
  CHECK(fabric.nodes[net].links.front().bandwidth == 75);
}

TEST_CASE("a removed switch takes all behind it along", "[fabric]") {
  auto fabric = fabricIn(kNcclFile);
  removeNode(fabric, fabric.all(NodeKind::Switch).front());
  for (const auto kind : {NodeKind::Switch, NodeKind::Gpu, NodeKind::Nic, NodeKind::Net})
    CHECK(fabric.all(kind).empty());
  CHECK(fabric.nodes.front().links.size() == 1);
}

TEST_CASE("a GPU's nearest NIC is one for jobs, however near another is", "[fabric]") {
  const auto node = inventoryIn(nodeWith(R"(<pci busid="0000:01:00.0"><pci busid="0000:02:00.0"><gpu/></pci>
      <pci busid="0000:03:00.0"><nic><net name="eno1" speed="1000"/></nic></pci></pci>
      <pci busid="0000:04:00.0"><nic><net name="mlx5_0" speed="400000"/></nic></pci>)"));
  const PathMatrix matrix(node, newestRelease("nccl"));
  CHECK(matrix.nets().front().label == "mlx5_0");
  CHECK(matrix.nearestNets(matrix.accelerators().at(0)) == std::vector{&matrix.nets().front()});
}

}  // namespace
}  // namespace topo::test
