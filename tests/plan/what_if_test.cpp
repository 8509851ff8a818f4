#include <algorithm>

#include "support/plans.hpp"
#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {

TEST_CASE("a device goes by its label, number, port or bus id", "[plan]") {
  const auto xml = kSwitchBoard.xml();
  const auto graphsOf = [&](const std::string& arguments) {
    return planOf(xml, "--nodes 2 " + arguments)["graphs"];
  };
  const auto withoutNic = graphsOf("--without mlx5_2");
  CHECK(withoutNic[0]["nets"].size() == 7);
  for (const auto* same : {"--without 34:00.0", "--nics ^mlx5_2", "--env NCCL_IB_HCA=^mlx5_2"})
    CHECK(graphsOf(same) == withoutNic);
  const auto withoutGpu = graphsOf("--without GPU7");
  CHECK(withoutGpu[0]["chains"][0].size() == 9);
  for (const auto* same : {"--without 7", "--without 0000:83:00.0", "--gpus 0-6"})
    CHECK(graphsOf(same) == withoutGpu);
  CHECK(graphsOf("--without 0000:81:00.0") == graphsOf("--without gpu7,mlx5_7"));
  CHECK(planOf(kMeshBoard.xml(), "--without 0000:13:00.0:0000:23:00.0")["one_host"]["bus_bandwidth"] == 96);
}

TEST_CASE("a changed link plans as the file with that link would", "[plan]") {
  const auto xml = kSwitchBoard.xml();
  const auto sameAs = [&](const std::string& arguments, const std::string& from, const std::string& to) {
    const auto plan = planOf(xml, arguments);
    CHECK(plan["graphs"] == planOf(replaced(xml, from, to))["graphs"]);
    CHECK(plan["graphs"] != plan["unchanged"]["graphs"]);
  };
  const std::string nic = R"(14:00.0" class="0x020700" link_speed=)";
  sameAs("--set mlx5_0=200G", "400000", "200000");
  sameAs("--set mlx5_0=gen4", nic + "\"32.0", nic + "\"16.0");
  sameAs("--set mlx5_0=gen4x8", nic + R"("32.0 GT/s PCIe" link_width="16")",
         nic + R"("16.0 GT/s PCIe" link_width="8")");
  sameAs("--without GPU0:nvswitch", "count=\"18\"", "count=\"17\"");
}

TEST_CASE("a degraded link costs what it costs a node that has the fault", "[plan]") {
  const auto xml = kSwitchBoard.xml();
  const auto degraded = [&](const std::string& arguments, const std::string& busId, const std::string& now) {
    const auto plan = planOf(xml, "--nodes 4 --degrade " + arguments);
    const auto faulty = planOf(replaced(xml, busId + '"', busId + "\" " + now), "--nodes 4");
    CHECK(plan["graphs"] == plan["unchanged"]["graphs"]);
    for (const auto* key : {"all_reduce", "bottlenecks"}) CHECK(plan[key] == faulty[key]);
    CHECK("warning link-degraded\n" + rulesIn(plan) == rulesIn(faulty));
    return plan["all_reduce"];
  };
  CHECK(degraded("mlx5_0=x8", "0000:14:00.0", R"(current_link_width="8")") == 192);
  CHECK(degraded("mlx5_0=gen3", "0000:14:00.0", R"(current_link_speed="8.0 GT/s PCIe")") == 96);
  CHECK(degraded("GPU0=x8", "0000:13:00.0", R"(current_link_width="8")") == 192);
  // The rings stay below the switches.
  CHECK(degraded("0000:11:00.0=x8", "0000:11:00.0", R"(current_link_width="8")") == 384);
}

TEST_CASE("a change that fits nothing is refused", "[plan]") {
  const std::vector<std::pair<std::string, std::string>> refusals{
      {"--without mlx5_9", "no GPU, port or bus id \"mlx5_9\""},
      {"--without GPU0:GPU1", "no GPU link joins"},
      {"--without GPU1 --without GPU1", "left out already"},
      {"--set GPU0=200G", "is no NIC"},
      {"--set GPU0=x3", "not of the form"},
      {"--set GPU0", "not of the form"},
      {"--set mlx5_0=0G", "not of the form"},
      {"--degrade mlx5_0=200G", "not of the form"},
      {"--degrade mlx5_0=gen6x8", "can do only Gen5 x16"},
      {"--gpus 9", "no GPU 9"},
      {"--nics eth", "no NIC eth"},
      {"--nics ^mlx5", "has no NIC"},
      {"--nodes 0", "not a number of hosts"},
      {"--each-failure -f svg", "text or json"}};
  for (const auto& [arguments, cause] : refusals)
    CHECK_THAT(run(Exit::Trouble, "plan - " + arguments, kSwitchBoard.xml()).err, says(cause));
}

TEST_CASE("failures are ranked by their cost, and alike ones stand together", "[plan]") {
  const auto failures =
      planOf(kSwitchBoard.xml(), "--nodes 2 --gpus 0,1 --nics =mlx5_0,mlx5_1 --each-failure")["failures"];
  REQUIRE(failures.size() > 2);
  for (std::size_t i = 1; i < failures.size(); ++i)
    CHECK(failures[i - 1]["all_reduce"] <= failures[i]["all_reduce"]);
  CHECK(failures[0]["failure"] == "NIC lost");
  CHECK(failures[0]["devices"] == nlohmann::json{"mlx5_0", "mlx5_1"});
  CHECK(failures[0]["all_reduce"] ==
        planOf(kSwitchBoard.xml(), "--nodes 2 --gpus 0,1 --nics =mlx5_1")["all_reduce"]);
}

TEST_CASE("a link at half width is ranked both as a degraded link and as a narrow slot", "[plan]") {
  const auto xml = kSwitchBoard.xml();
  const auto failures = planOf(xml, "--nodes 2 --each-failure")["failures"];
  const auto leftAfter = [&](const std::string& name) {
    const auto row = std::ranges::find_if(failures, [&](const nlohmann::json& each) {
      return each["failure"] == name && std::ranges::count(each["devices"], "mlx5_1") == 1;
    });
    REQUIRE(row != failures.end());
    return (*row)["all_reduce"];
  };
  CHECK(failures[0]["failure"] == "NIC degraded to half width");
  CHECK(leftAfter("NIC degraded to half width") ==
        planOf(xml, "--nodes 2 --degrade mlx5_1=x8")["all_reduce"]);
  CHECK(leftAfter("NIC in a half-width slot") == planOf(xml, "--nodes 2 --set mlx5_1=x8")["all_reduce"]);
}

TEST_CASE("an adapter goes by the names of its ports, and a port by its number too", "[plan]") {
  const auto xml =
      replaced(kSwitchBoard.xml(), "</nic>",
               R"(<net name="mlx5_8" dev="8" speed="200000" port="2" guid="0xa0" gdr="1"/></nic>)");
  CHECK(planOf(xml, "--without mlx5_0+mlx5_8")["graphs"][0]["nets"].size() == 7);
  CHECK(planOf(xml, "--without mlx5_8:2")["graphs"] == planOf(kSwitchBoard.xml())["graphs"]);
}

}  // namespace topo::test
