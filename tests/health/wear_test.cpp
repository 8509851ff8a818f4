#include "support/run.hpp"

#include <fmt/format.h>

#include "support/patient.hpp"

namespace topo::test {
namespace {

TEST_CASE("amdgpu's errors count under either name, deferred ones too, and by block", "[health]") {
  const Patient node;
  node.set("0000:13:00.0", "ras/aca_umc", "ue: 1\nce: 7\nde: 2");
  node.set("0000:23:00.0", "ras/xgmi_wafl_err_count", "ue: 4\nce: 0");
  CHECK(node.findings("uncorrected-errors") ==
        "warning: GPU 0000:13:00.0 has counted 3 uncorrected memory errors\n"
        "warning: GPU 0000:23:00.0 has counted 4 uncorrected errors in its block xgmi_wafl\n");
  CHECK(detect(node, "-f inventory").json()["gpus"][0]["errors_by_block"].dump() ==
        R"([{"block":"umc","corrected":7,"deferred":2,"uncorrected":1}])");
  node.set("0000:13:00.0", "ras/aca_umc", "Query currently inaccessible");
  CHECK_THAT(node.check(Exit::Trouble).out, says("ras/aca_umc: the driver gives no counts in it"));
}

TEST_CASE("metrics of a newer format leave the links unchecked", "[health]") {
  const Patient node;
  node.set("0000:13:00.0", "gpu_metrics", "\x10\x01\x01\x09 and a list");
  CHECK_THAT(node.check(Exit::Trouble).out,
             says("the XGMI links of GPU 0000:13:00.0 went unchecked") && says("1.9"));
}

TEST_CASE("a count is judged beside those of peers", "[health]") {
  const Patient node;
  const auto setDrops = [&](const std::vector<int>& drops) {
    for (std::size_t port = 0; port < drops.size(); ++port)
      node.setPort("mlx5_" + std::to_string(port), "counters/link_downed", std::to_string(drops[port]));
    return node.findings("worn-device");
  };
  CHECK(setDrops({0, 9, 0, 0}).empty());
  CHECK(setDrops({30, 31, 30, 90}).empty());
  CHECK(setDrops({2, 212, 40, 1}) ==
        "warning: port mlx5_1 has counted 212 link drops, far above its peers\n"
        "warning: port mlx5_2 has counted 40 link drops, far above its peers\n");
  setDrops({0, 0, 0, 0});
  for (const std::string bus : {"13", "23"})
    node.set("0000:" + bus + ":00.0", "aer_dev_correctable", "BadTLP 3\nTOTAL_ERR_COR 3");
  node.set("0000:33:00.0", "aer_dev_correctable", "BadTLP 2\nNonFatalErr 90000\nTOTAL_ERR_COR 90002");
  CHECK(node.findings("worn-device").empty());
  node.set("0000:33:00.0", "aer_dev_correctable", "TOTAL_ERR_COR 5000000000");
  CHECK_THAT(node.findings("worn-device"),
             says("GPU 0000:33:00.0 has counted 5000000000 corrected PCIe errors"));
}

TEST_CASE("growth is a difference on one host, and counts are none between hosts", "[health]") {
  const Patient node;
  const auto store = [&](const std::string& file, const std::string& host, int errors) {
    node.setPort("mlx5_1", "counters/symbol_error", std::to_string(errors));
    node.write(file, detect(node, "-f inventory --name " + host).out);
  };
  store("old/a.json", "a", 10);
  store("little/a.json", "a", 12);
  store("much/a.json", "a", 4000);
  store("b.json", "b", 4000);
  CHECK_THAT(shell("topo diff little --baseline old", node.root()).out,
             says("port mlx5_1 has counted 12 symbol errors, up from 10"));
  CHECK_THAT(shell(Exit::Findings, "topo diff much --baseline old", node.root()).out,
             says("4000 symbol errors, up from 10"));
  shell("topo diff --strict old/a.json b.json", node.root());
}

TEST_CASE("a few retired pages are no fault, and many or one that stays in use are", "[health]") {
  const Patient node;
  const auto setPages = [&](int retired, const std::string& more) {
    std::string list;
    for (int page = 0; page < retired; ++page) list += fmt::format("{:#010x} : 0x00001000 : R\n", page);
    node.set("0000:23:00.0", "ras/gpu_vram_bad_pages", list + more);
  };
  node.set("0000:13:00.0", "ras/gpu_vram_bad_pages", "");
  setPages(3, "");
  node.check(Exit::Clean, "--strict");
  setPages(200, "0x0000ffff : 0x00001000 : F");
  CHECK_THAT(node.check(Exit::Clean).out,
             says("GPU 0000:23:00.0 has counted 201 bad pages") && says("has failed to retire 1 bad page"));
}

}  // namespace
}  // namespace topo::test
