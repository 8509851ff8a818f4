#include "support/fabric_reports.hpp"

#include <fmt/format.h>

namespace topo::test {
namespace {

std::string textBeside(const FakeFabric& before, const FakeFabric& now, const std::string& format = "text") {
  const Scratch folder;
  return run(fmt::format("network - -f {} --baseline {}", format, folder.write("before.txt", before.dump())),
             now.dump())
      .out;
}

TEST_CASE("cables that have moved, gone or slowed since a baseline are found where no vote could",
          "[network]") {
  const FakeFabric before({.groups = 2, .hostsPerGroup = 1, .ports = 2});
  CHECK_THAT(textBeside(before, before), says("no cable has changed"));
  auto now = before;
  now.exchange("gpu01 mlx5_0", "gpu01 mlx5_1");
  now.remove("gpu02");
  for (auto& cable : now.cables) cable.rate = cable.near == "gpu01 mlx5_0" ? "4xEDR" : cable.rate;
  const auto rules = rulesIn(nlohmann::json::parse(textBeside(before, now, "json")));
  CHECK(occurrences(rules, "warning network-cable-moved") == 2);
  CHECK(occurrences(rules, "warning network-cable-lost") == 1);
  CHECK(occurrences(rules, "warning network-cable-slowed") == 1);
}

TEST_CASE("neither a GUID that two ports have nor the labels of a chassis are a change", "[network]") {
  const Scratch folder;
  const auto plain = FakeFabric().dump();
  const auto inBrackets = [](const std::string& port) {
    return fmt::format("({:x})", FakeFabric::guidOf(port));
  };
  const auto cloned = replacedAll(plain, inBrackets("gpu02 mlx5_0"), inBrackets("gpu01 mlx5_0"));
  const auto labelled = replacedAll(plain, "[21]", "[21][ext 3]");
  for (const auto& [before, now] : {std::pair(cloned, cloned), std::pair(plain, labelled)})
    CHECK_THAT(run("network - --baseline " + folder.write("before.txt", before), now).out,
               says("no cable has changed"));
}

TEST_CASE("a change that is a fault already is said once", "[network]") {
  FakeFabric now;
  now.exchange("gpu03 mlx5_1", "gpu03 mlx5_2");
  now.remove("leaf1-1");
  now.unplug("leaf0-0");
  now.cableOf("gpu01 mlx5_0").rate = "4xEDR";
  CHECK(rulesIn(nlohmann::json::parse(textBeside({}, now, "json"))) == rulesIn(reportOn(now)));
  const auto text = textBeside({}, now);
  CHECK_THAT(text, says("the baseline has leaf1-1, which is gone"));
  CHECK_THAT(text, says("in the baseline it ran at 4xHDR (200 Gb/s)"));
}

}  // namespace
}  // namespace topo::test
