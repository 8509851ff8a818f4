// What the report says. tests/system/report.py opens it in a browser.

#include <fmt/format.h>

#include "support/fabric_reports.hpp"
#include "support/run.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

nlohmann::json pageDataOf(const Scratch& folder, Exit demanded, const std::string& arguments) {
  const auto page = shell(demanded, "topo check -f html " + arguments, folder.root()).out;
  const std::string opening = R"(id="report">)";
  const auto start = page.find(opening) + opening.size();
  return nlohmann::json::parse(page.substr(start, page.find("</script>", start) - start));
}

std::string headlineFor(const Scratch& folder, Exit demanded, const std::string& arguments) {
  return pageDataOf(folder, demanded, arguments)["answer"]["headline"];
}

TEST_CASE("the report says yes only of hosts that were all seen and are all sound", "[render]") {
  const Scratch folder;
  writeInventories(folder, 12);
  CHECK(headlineFor(folder, Exit::Clean, "hosts") == "Yes: all 12 hosts are healthy");
  CHECK(headlineFor(folder, Exit::Trouble, "hosts --hosts 'gpu[01-13]'") ==
        "Cannot tell yet: 1 of 13 hosts was not fully checked");

  FakeFabric fabric;
  fabric.exchange("gpu03 mlx5_0", "gpu03 mlx5_1");
  folder.write("fabric.txt", fabric.dump());
  CHECK(headlineFor(folder, Exit::Clean, "hosts --network fabric.txt") ==
        "Only with reservations: 1 of 12 hosts has a lesser fault");
  CHECK(headlineFor(folder, Exit::Findings, "hosts --network fabric.txt --strict") ==
        "No: 1 of 12 hosts has a lesser fault");

  folder.remove("hosts/gpu12.json");
  CHECK_THAT(pageDataOf(folder, Exit::Clean, "hosts --network fabric.txt")["unchecked"].dump(),
             says(R"("range":"gpu12","text":"the hosts themselves)"));

  writeInventories(folder, 2, [](int /*host*/, nlohmann::json& node) { node["hides_devices"] = true; });
  CHECK(headlineFor(folder, Exit::Clean, "hosts") == "Cannot tell yet: 2 of 11 hosts were only partly seen");
}

TEST_CASE("the report puts the costliest fault first, and says what it costs", "[render]") {
  const Scratch folder;
  writeInventories(folder, 12, [](int host, nlohmann::json& node) {
    if (host == 2) node["nics"][1]["current_link_lanes"] = 8;
    if (host == 7 || host == 8) node["nics"][2]["current_link_lanes"] = 1;
  });
  const auto data = pageDataOf(folder, Exit::Findings, "hosts");
  CHECK(data["work"][0]["range"] == "gpu[07-08]");
  CHECK(data["work"][1]["range"] == "gpu02");
  CHECK(data["costs"][0]["text"] == "12 of 48 GPUs are on hosts that need repair");
  CHECK(data["costs"][1]["range"] == "gpu[07-08]");
  CHECK(data["kinds"].size() == 3);
  CHECK(data["faults"].size() == 2);
  const auto alone = pageDataOf(folder, Exit::Findings, "hosts/gpu02.json");
  CHECK(alone["answer"]["headline"] == "No: this host needs repair");
  CHECK(alone["faults"].size() == 1);
}

TEST_CASE("the table has a row for each host, with what a repair ticket needs", "[render]") {
  const Scratch folder;
  writeInventories(folder, 4, [](int host, nlohmann::json& node) {
    node["serial"] = host == 1 ? "=cmd" : "S,1";
    node["nics"][1].update({{"serial", fmt::format("MT{}", host)}, {"slot", "PCIe 2"}});
    if (host == 2) node["nics"][1]["current_link_lanes"] = 8;
  });
  const auto table = shell(Exit::Trouble, "topo check hosts -f csv --hosts 'gpu[01-05]'", folder.root()).out;
  CHECK(
      table.starts_with("host,verdict,coverage,design,findings,devices,serials,slots,host_model,host_serial,"
                        "all_devices\ngpu01,healthy,whole,\"A: Instinct MI300X, 4 GPUs"));
  CHECK_THAT(table, says(",,,,,,'=cmd,0000:24:00.0 serial MT1 slot PCIe 2\ngpu02,unhealthy,") &&
                        says("[link-degraded]\",0000:24:00.0,MT2,PCIe 2,,\"S,1\",") &&
                        says("\ngpu05,undecided,failed,,did not answer,,,,,,\n"));
}

TEST_CASE("the report says what its options have left out, and which hosts gave no answer", "[render]") {
  const Scratch folder;
  writeInventories(folder, 4);
  const auto data =
      pageDataOf(folder, Exit::Trouble, "hosts --ignore port-down --gpus 0 --hosts 'gpu[01-05]'");
  CHECK_THAT(data["unchecked"].dump(), says("port-down: left out by --ignore") && says("left out by --gpus"));
  CHECK(data["work"][0]["range"] == "gpu05");
  const auto page =
      shell(Exit::Findings, "topo check hosts --network fabric.txt -f html", kExampleFolder).out;
  CHECK_THAT(page, says(R"("range":"gpu[005-008]","text":"the hosts themselves)"));
}

TEST_CASE("a repair names both NICs of a swap, and all that a lost switch has held", "[render]") {
  const Scratch folder;
  writeInventories(folder, 12, [](int host, nlohmann::json& node) {
    for (std::size_t nic = 0; nic < 4; ++nic) node["nics"][nic]["slot"] = fmt::format("S{}", nic);
    if (host != 5) return;
    for (const auto* kind : {"gpus", "nics", "switches"}) node[kind].erase(3);
    for (auto& gpu : node["gpus"]) gpu["links"].erase(2);
    node["bridges"].clear();
  });
  FakeFabric fabric;
  fabric.exchange("gpu03 mlx5_0", "gpu03 mlx5_1");
  folder.write("fabric.txt", fabric.dump());
  CHECK_THAT(shell(Exit::Findings, "topo check hosts --network fabric.txt -f csv", folder.root()).out,
             says("0000:14:00.0 | 0000:24:00.0,unknown | unknown,S0 | S1,") &&
                 says("0000:41:00.0 | 0000:43:00.0 | 0000:44:00.0,unknown | unknown | unknown,unknown | "
                      "unknown | S3,"));
}

TEST_CASE("the views that go by host name a switch's fault on standard error", "[render]") {
  const Scratch folder;
  writeInventories(folder, 12);
  FakeFabric fabric;
  fabric.unplug("leaf0-1");
  folder.write("fabric.txt", fabric.dump());
  const auto outcome =
      shell(Exit::Findings, "topo check hosts --network fabric.txt --strict -f hosts", folder.root());
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, says("leaf0-1: warning"));
}

}  // namespace
}  // namespace topo::test
