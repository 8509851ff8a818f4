#include "support/fabric_reports.hpp"

#include <fmt/format.h>

namespace topo::test {
namespace {

TEST_CASE("inventories place ports by GUID where the dump names no host, and name their GPUs", "[network]") {
  FakeFabric fabric;
  fabric.exchange("gpu03 mlx5_1", "gpu03 mlx5_2");
  const Scratch folder;
  writeInventories(folder, 12);
  folder.write("fabric.txt", replacedAll(fabric.dump(), "\"gpu", "\"MT4129 ConnectX7 "));
  CHECK_THAT(shell("topo network fabric.txt hosts", folder.root()).out,
             says("gpu03: warning: the cables of mlx5_1 (GPU1) and mlx5_2 (GPU2) are swapped"));
}

TEST_CASE("a GPU host that the dump lacks is undecided, and Slurm still gets it", "[network]") {
  const Scratch folder;
  writeInventories(folder, 13);
  folder.write("fabric.txt", FakeFabric().dump());
  CHECK_THAT(shell(Exit::Trouble, "topo network fabric.txt hosts", folder.root()).out,
             says("gpu13: the cables went unchecked"));
  CHECK_THAT(shell(Exit::Trouble, "topo network fabric.txt hosts -f slurm", folder.root()).out,
             says("SwitchName=g0 Nodes=gpu[01-06]\nSwitchName=g1 "
                  "Nodes=gpu[07-12]\nSwitchName=unplaced Nodes=gpu13\n"));
  const auto checked =
      shell(Exit::Trouble, "topo check hosts --network fabric.txt -f json", folder.root()).json();
  CHECK(checked["undecided"].dump() == R"(["gpu13"])");
  CHECK(shell(Exit::Trouble, "topo check hosts/gpu13.json --network fabric.txt -f json", folder.root())
            .json()["verdict"] == "undecided");
}

TEST_CASE("check adds the wiring to each host's verdict, by the site's policy", "[network]") {
  FakeFabric fabric;
  fabric.exchange("gpu03 mlx5_1", "gpu03 mlx5_2");
  const Scratch folder;
  writeInventories(folder, 12);
  folder.write("fabric.txt", fabric.dump());
  const auto check = [&](Exit demanded, const std::string& arguments) {
    return shell(demanded, "topo check --network fabric.txt " + arguments, folder.root()).out;
  };
  CHECK(check(Exit::Findings, "hosts --strict -f hosts") == "gpu03\n");
  CHECK(check(Exit::Findings, "hosts --error network-off-rail -f hosts") == "gpu03\n");
  CHECK(check(Exit::Clean, "hosts --strict --ignore network-off-rail -f hosts").empty());
  CHECK(check(Exit::Clean, "hosts/gpu03.json -f line") ==
        "network-off-rail: the cables of mlx5_1 (GPU1) and mlx5_2 (GPU2) are swapped\n");
  CHECK(check(Exit::Clean, "hosts/gpu04.json -f line") == "ok\n");
}

TEST_CASE("NVLink domains become blocks, and one that spans groups is noted", "[network]") {
  const Scratch folder;
  writeInventories(folder, 12, [](int host, nlohmann::json& node) {
    for (auto& gpu : node["gpus"]) gpu["clique"] = fmt::format("rack{}:1", (host - 1) / 4);
  });
  folder.write("fabric.txt", FakeFabric().dump());
  CHECK_THAT(shell("topo network hosts -f slurm-block", folder.root()).out,
             says("BlockName=b0 Nodes=gpu[01-04]\nBlockName=b1 Nodes=gpu[05-08]\nBlockName=b2 "
                  "Nodes=gpu[09-12]\nBlockSizes=4,8\n"));
  const auto report = shell("topo network fabric.txt hosts -f json", folder.root()).json();
  REQUIRE(rulesIn(report) == "note network-domain-split\n");
  CHECK(report["diagnostics"][0]["range"] == "gpu[05-08]");
}

TEST_CASE("a GUID counts for more than a name that has shifted since the inventory", "[network]") {
  FakeFabric fabric;
  fabric.unplug("gpu03 mlx5_1");
  const Scratch folder;
  writeInventories(folder, 12);
  folder.write("fabric.txt", replacedAll(replacedAll(fabric.dump(), "gpu03 mlx5_2", "gpu03 mlx5_1"),
                                         "gpu03 mlx5_3", "gpu03 mlx5_2"));
  CHECK(rulesIn(shell("topo network fabric.txt hosts -f json", folder.root()).json()) ==
        "warning network-port-absent\n");
}

}  // namespace
}  // namespace topo::test
