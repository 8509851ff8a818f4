#include "support/fabric_reports.hpp"

#include <fmt/format.h>

namespace topo::test {
namespace {

TEST_CASE("a sound fabric is described, and raises nothing", "[network]") {
  CHECK(textOn({}) ==
        "network  12 hosts, 10 switches, 80 links\n"
        "hosts    12 with 4 ports on 4 rails: mlx5_0, mlx5_1, mlx5_2 and mlx5_3\n"
        "leaves   8, with 9.6 Tb/s down and 6.4 up: 1.5:1\n"
        "spines   2\n"
        "groups   2, of 6 hosts\n\nno finding\n");
  const auto shape = GENERATE(FakeFabric::Shape{.groups = 8, .hostsPerGroup = 4, .hasRails = false},
                              FakeFabric::Shape{.groups = 1, .hostsPerGroup = 2},
                              FakeFabric::Shape{.groups = 4, .ports = 1});
  CHECK(rulesIn(reportOn(FakeFabric(shape))).empty());
}

TEST_CASE("a swap is one finding, which says where each cable is", "[network]") {
  FakeFabric fabric;
  fabric.exchange("gpu03 mlx5_1", "gpu03 mlx5_2");
  CHECK(rulesIn(reportOn(fabric)) == "warning network-off-rail\n");
  CHECK_THAT(textOn(fabric),
             says("gpu03: warning: the cables of mlx5_1 and mlx5_2 are swapped [network-off-rail]\n"
                  "      = mlx5_1 is on leaf0-2 port 3, the leaf for mlx5_2\n"));
  CHECK(run(Exit::Findings, "network - --strict -f hosts", fabric.dump()).out == "gpu03\n");
  CHECK(run("network - --strict --ignore network-off-rail -f hosts", fabric.dump()).out.empty());
}

TEST_CASE("a swap between two hosts names both, and a stray cable its leaf", "[network]") {
  FakeFabric fabric;
  fabric.exchange("gpu03 mlx5_1", "gpu04 mlx5_2");
  fabric.cableOf("gpu09 mlx5_0") = {"gpu09 mlx5_0", 1, "leaf1-3", 17};
  const auto text = textOn(fabric);
  CHECK_THAT(text, says("the cables of gpu03 mlx5_1 and gpu04 mlx5_2 are swapped"));
  CHECK_THAT(text, says("mlx5_0 is on leaf1-3 port 17, the leaf for mlx5_3 [network-off-rail]\n "
                        "     = advice: move the cable to leaf1-0"));
}

TEST_CASE("a swap among too few hosts may be chance", "[network]") {
  FakeFabric fabric({.groups = 1, .hostsPerGroup = 6, .ports = 2});
  fabric.exchange("gpu03 mlx5_0", "gpu03 mlx5_1");
  CHECK(rulesIn(reportOn(fabric)) == "note network-off-rail\n");
}

TEST_CASE("the right rail in another group, and an odd port number, are notes", "[network]") {
  FakeFabric fabric;
  fabric.exchange("gpu05 mlx5_3", "gpu11 mlx5_3");
  fabric.cableOf("gpu01 mlx5_2").farPort = 15;
  CHECK(rulesIn(reportOn(fabric)) ==
        "note network-other-group\nnote network-other-group\nnote network-port-number\n");
}

TEST_CASE("a leaf that lacks an uplink is told which", "[network]") {
  FakeFabric fabric;
  fabric.unplug("leaf1-1");
  CHECK(rulesIn(reportOn(fabric)) == "warning network-few-uplinks\n");
  CHECK_THAT(
      textOn(fabric),
      says("it lacks 1 link to spine0\n      = it serves gpu[07-12]\n      = advice: look at its port 21,"));
}

TEST_CASE("a small leaf of management hosts raises no warning, and empty switches are in no tier",
          "[network]") {
  FakeFabric fabric;
  fabric.cables.insert(fabric.cables.end(), {{"login HCA-1", 1, "mgmt", 1},
                                             {"ufm HCA-1", 1, "mgmt", 2},
                                             {"mgmt", 21, "spine0", 30},
                                             {"spare", 21, "spine0", 31},
                                             {"spare", 22, "spine1", 31},
                                             {"beyond", 1, "spare", 1}});
  const auto report = reportOn(fabric);
  CHECK(rulesIn(report) == "note network-few-uplinks\n");
  CHECK(report["tiers"].size() == 2);
  CHECK(report["counts"]["idle_switches"] == 2);
}

TEST_CASE("a link is slow beside its like, by the product of width and speed", "[network]") {
  FakeFabric fabric;
  const auto [near, rate, wanted] = GENERATE(
      table<std::string, std::string, std::string>({{"gpu08 mlx5_0", "1xHDR", "warning network-slow-link\n"},
                                                    {"leaf0-2", "4xEDR", "warning network-slow-link\n"},
                                                    {"gpu08 mlx5_0", "2xNDR", ""},
                                                    {"gpu08 mlx5_0", "4x???", ""}}));
  fabric.cableOf(near).rate = rate;
  const auto report = reportOn(fabric);
  CHECK(rulesIn(report) == wanted);
  CHECK(report["gaps"].size() == (rate == "4x???" ? 1 : 0));
}

TEST_CASE("an absent port is a finding, and a leaf that is gone is one", "[network]") {
  FakeFabric fabric;
  fabric.unplug("gpu02 mlx5_3");
  fabric.remove("leaf1-1");
  const auto report = reportOn(fabric);
  REQUIRE(rulesIn(report) == "warning network-port-absent\nwarning network-port-absent\n");
  CHECK(report["diagnostics"][0]["range"] == "gpu02");
  CHECK(report["diagnostics"][1]["range"] == "gpu[07-12]");
  CHECK_THAT(textOn(fabric), says("mlx5_3 belongs on leaf0-3"));
}

TEST_CASE("planes, and a fabric whose adapters name no host, are not called sound", "[network]") {
  const auto dump = FakeFabric().dump();
  for (const auto& text :
       {replacedAll(dump, "4xHDR", "1xXDR"), replacedAll(dump, "\"gpu", "\"MT4129 ConnectX7 ")})
    CHECK_THAT(run(Exit::Trouble, "network -", text).out, says("could not tell"));
}

TEST_CASE("a port on a spine or in another subnet is off its rail", "[network]") {
  FakeFabric fabric;
  const std::string other = GENERATE("spine0", "storage");
  fabric.cableOf("gpu03 mlx5_1") = {"gpu03 mlx5_1", 1, other, 33};
  CHECK_THAT(textOn(fabric),
             says("gpu03: warning: mlx5_1 is on " + other + " port 33, which is no leaf of any rail") &&
                 says("move the cable to leaf0-1"));
}

TEST_CASE("swaps are found where so many hosts of a group have them that its leaves have no habit",
          "[network]") {
  FakeFabric fabric({.groups = 4, .hostsPerGroup = 8});
  for (const std::string host : {"gpu01", "gpu02", "gpu03"})
    fabric.exchange(host + " mlx5_1", host + " mlx5_2");
  CHECK(run("network - -f hosts", fabric.dump()).out == "gpu[01-03]\n");
}

TEST_CASE("rails with a subnet each are compared, and a leaf that is cut off lacks its uplinks",
          "[network]") {
  FakeFabric fabric;
  for (auto& cable : fabric.cables) {
    if (cable.far.starts_with("spine")) cable.far += cable.near.substr(cable.near.find('-'));
  }
  REQUIRE(rulesIn(reportOn(fabric)).empty());
  fabric.remove("spine1-3");
  CHECK(rulesIn(reportOn(fabric)) == "warning network-few-uplinks\nwarning network-few-uplinks\n");

  FakeFabric cut;
  for (int link = 0; link < 4; ++link) cut.unplug("leaf1-3");
  CHECK_THAT(textOn(cut), says("leaf1-3: warning: it has 0 uplinks, where 7 of 8 leaves have 4"));
}

TEST_CASE("a half-filled group does not excuse a leaf that has fewer uplinks than its others", "[network]") {
  FakeFabric fabric({.groups = 3});
  for (const char* host : {"gpu16", "gpu17", "gpu18"}) fabric.remove(host);
  fabric.unplug("leaf2-1");
  fabric.unplug("leaf2-1");
  CHECK(rulesIn(reportOn(fabric)) == "warning network-few-uplinks\n");
}

TEST_CASE("what no vote can settle is still said", "[network]") {
  FakeFabric halfSlow;
  for (auto& cable : halfSlow.cables) cable.rate = cable.far == "leaf0-3" ? "4xEDR" : cable.rate;
  CHECK(rulesIn(reportOn(halfSlow)) == "note network-slow-link\n");
  FakeFabric twoGone;
  twoGone.remove("leaf0-1");
  twoGone.remove("leaf1-2");
  CHECK(rulesIn(reportOn(twoGone)) == "note network-port-absent\n");
}

TEST_CASE("a host whose adapters are numbered otherwise has only its real swap", "[network]") {
  FakeFabric fabric({.ports = 8});
  fabric.exchange("gpu03 mlx5_4", "gpu03 mlx5_5");
  for (int port = 7; port >= 2; --port)
    fabric.cableOf(fmt::format("gpu03 mlx5_{}", port)).near = fmt::format("gpu03 mlx5_{}", port + 1);
  CHECK(rulesIn(reportOn(fabric)) == "warning network-off-rail\n");
  CHECK_THAT(textOn(fabric), says("the cables of mlx5_5 and mlx5_6 are swapped"));
}

}  // namespace
}  // namespace topo::test
