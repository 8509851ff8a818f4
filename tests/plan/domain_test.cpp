#include <fmt/format.h>

#include "support/plans.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

/// The `cpu` of a tray with four Blackwell GPUs and a NIC for each.
std::string trayCpu(int host) {
  auto out = fmt::format(R"(<cpu host_hash="{:#x}" numaid="0" affinity="ff" arch="arm64">)", host + 1);
  constexpr std::string_view kLink = R"(link_speed="32.0 GT/s PCIe" link_width="16")";
  for (int gpu = 0; gpu < 4; ++gpu) {
    out += fmt::format(
        R"(<pci busid="000{0}:01:00.0" class="0x030200" {1}><gpu dev="{0}" sm="100" rank="{2}" gdr="1">)"
        R"(<nvlink target="ffff:ff:ff.0" count="18" tclass="0x068000"/><c2c bw="44712" count="5"/></gpu></pci>)"
        R"(<pci busid="000{0}:03:00.0" class="0x020700" {1}><nic>)"
        R"(<net name="mlx5_{0}" dev="{0}" speed="400000" port="1" guid="0xa{2}" gdr="1"/></nic></pci>)",
        gpu, kLink, 4 * host + gpu);
  }
  return out + "</cpu>";
}

std::string dumpOfTrays(int trays) {
  std::string out = R"(<system version="1">)";
  for (int host = 0; host < trays; ++host) out += trayCpu(host);
  return out + "</system>";
}

}  // namespace

TEST_CASE("the trays of a domain are searched as one node", "[plan]") {
  const auto rack = planOf(dumpOfTrays(1), "--domain 18");
  CHECK(rack["nodes"] == 18);
  CHECK(rack["domain"] == 18);
  CHECK(rack["algorithm"] == "NVLS");
  CHECK(rack["all_reduce"].get<double>() == Approx(918).margin(0.5));
  CHECK(rack["bus_bandwidth"] == 720);
  CHECK(rack["graphs"][0]["nets"].empty());
  CHECK(rack["graphs"][0]["chains"][0].size() == 72);
  CHECK(rack["certain"] == true);

  const auto apart = planOf(dumpOfTrays(1), "--nodes 18");
  CHECK(apart["all_reduce"] == 192);
  CHECK_THAT(apart["doubts"].dump(), says("--domain"));
  CHECK(planOf(dumpOfTrays(1), "--nodes 18 --domain 18 --env NCCL_MNNVL_ENABLE=0")["graphs"] ==
        apart["graphs"]);
}

TEST_CASE("a job fills a domain first, and the smallest sets the pace", "[plan]") {
  CHECK(planOf(dumpOfTrays(1), "--nodes 4 --domain 2")["bus_bandwidth"] == 384);
  CHECK(planOf(dumpOfTrays(1), "--nodes 3 --domain 2")["bus_bandwidth"] == 192);
  CHECK_THAT(run("plan - --nodes 3 --domain 2", dumpOfTrays(1)).out,
             says("across 3 hosts in 2 NVLink domains"));
  CHECK_THAT(run(Exit::Trouble, "plan - --domain 40", dumpOfTrays(1)).err, says("at most 128 GPUs"));
  CHECK_THAT(run(Exit::Trouble, "plan - --domain 2", kMeshBoard.xml()).err, says("has no NVSwitch"));
}

TEST_CASE("a dump of several trays, or a clique, shows the domain", "[plan]") {
  const auto dumped = planOf(dumpOfTrays(3));
  CHECK(dumped["nodes"] == 3);
  CHECK(dumped["graphs"] == planOf(dumpOfTrays(1), "--domain 3")["graphs"]);
  CHECK(dumped["one_host"]["graphs"] == planOf(dumpOfTrays(1), "--nodes 1")["graphs"]);

  auto inventory = run("dump - -f inventory", dumpOfTrays(1)).json();
  for (auto& gpu : inventory["gpus"])
    gpu.update({{"clique", "a:1"}, {"fabric_state", "complete"}, {"fabric_status", 0}});
  const auto joined = planOf(inventory.dump(), "--nodes 20");
  CHECK(joined["domain"] == 18);
  CHECK_THAT(joined["assumptions"].dump(), says("NVLink joins up to 18"));
}

}  // namespace topo::test
