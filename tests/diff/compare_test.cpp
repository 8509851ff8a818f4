#include <array>
#include <map>

#include "support/inventories.hpp"
#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/wording.hpp"

namespace topo::test {
namespace {

/// A line for each difference: its kind, its message and its consequences.
std::string differences(const std::string& before, const std::string& after,
                        const DiffOptions& options = {}) {
  const auto comparison = compareHosts(inventoryIn(before), inventoryIn(after), options);
  std::string out = comparison.byStructure ? "by structure\n" : "";
  for (const auto& each : comparison.differences) {
    out += std::string(each.isNote ? "note " : "") + std::string(nameOf(each.kind)) + ": " + messageOf(each);
    for (const auto& consequence : consequencesOf(each)) out += " | " + consequence;
    out += '\n';
  }
  return out;
}

TEST_CASE("each kind of difference is one finding", "[diff]") {
  const auto node = sourceFile("share/examples/node.xml");
  const std::string gpuTag = "link_width=\"16\">\n        <gpu";
  const std::vector<std::array<std::string, 3>> cases{
      {gpuTag, "link_width=\"8\"><gpu",
       "link-width: GPU 0000:13:00.0 is at Gen5 x8 (24 GB/s) instead of Gen5 x16 (48 GB/s) | GPU 0's path to "
       "its nearest NIC goes from 48 to 24 GB/s"},
      {gpuTag, R"(link_width="16" current_link_width="8"><gpu)",
       "current-width: GPU 0000:13:00.0 now runs at Gen5 x8"},
      {gpuTag, R"(link_width="16" current_link_speed="2.5 GT/s PCIe"><gpu)",
       "note current-speed: GPU 0000:13:00.0 now runs at Gen1"},
      {"\"16\">", R"("16" current_link_speed="8.0 GT/s PCIe">)", "current-speed: switch 0000:11:00.0"},
      {"count=\"1\"", "count=\"2\"",
       "gpu-links: GPU 0000:13:00.0 has 2 XGMI links to GPU 0000:23:00.0 instead of 1"},
      {"gfx942", "gfx90a",
       "gpu-model: GPU 0000:13:00.0 is another model: architecture gfx90a instead of gfx942"},
      {"0x1021", "0x101b", "nic-model: NIC 0000:14:00.0"},
      {"400000", "200000", "nic-speed: port mlx5_0 runs at 200 Gb/s instead of 400 Gb/s"},
      {R"(number="0" speed="400000")", "state=\"down\"",
       "nic-state: port mlx5_0 is down | GPU 0's nearest NIC goes from PIX to PHB"},
      {"mlx5_0", "mlx5_8",
       "nic-name: NIC 0000:14:00.0 is named mlx5_8 instead of mlx5_0 | it is the NIC beside GPU 0"},
      {"gdr=\"1\"", "gdr=\"0\"", "gdr: GPUDirect RDMA is off for port mlx5_0"},
      {"000000ff", "0000000f", "affinity: NUMA node 0 has CPUs 0-3 instead of 0-7"},
      {"modelid=\"17\"", "modelid=\"1\"", "cpu-model: the CPU is AuthenticAMD family 25 model 1 instead"},
      {"busid=\"0000:14:00.0\"", "busid=\"0000:15:00.0\"",
       "moved: NIC 0000:14:00.0 (mlx5_0) moved to 0000:15:00.0"}};
  for (const auto& [from, to, expected] : cases) {
    const auto found = differences(node, replaced(node, from, to));
    CHECK(found.substr(0, expected.size()) == expected);
    CHECK(occurrences(found, "\n") == 1);
  }
}

TEST_CASE("what is not a difference", "[diff]") {
  auto other =
      replacedAll(replacedAll(kRcclFile, "<cpu ", "<cpu host_hash=\"0x9\" "), "32.0 GT/s PCIe", "32 GT/s");
  const std::map<std::string, std::string> harmless{{"0xa1", "0xb2"},
                                                    {"gfx942", "942"},
                                                    {"000000ff", "0,000000FF"},
                                                    {" speed=\"400000\"", ""},
                                                    {"link_width=\"16\"", "link_width=\"0\""},
                                                    {"rank=\"1\"", "rank=\"5\""},
                                                    {"<system", "<system name=\"b\""}};
  for (const auto& [from, to] : harmless) other = replaced(other, from, to);
  CHECK(differences(kRcclFile, other).empty());
  const auto bare = run("trim - --template", kRcclFile).out;
  CHECK(differences(bare, kRcclFile).empty());
  CHECK(differences(kRcclFile, bare) ==
        "note driver: no GPU or net is described: it is a template, or no driver answered\n");
  CHECK(occurrences(differences(kRcclFile, replaced(bare, "<system", "<system name=\"dead\"")),
                    "but no driver describes it") == 3);
}

TEST_CASE("a missing device or switch is one finding, with its links and renumbering", "[diff]") {
  FakeMachine machine;
  machine.addNode();
  const auto whole = detect(machine).out;
  machine.remove(FakeMachine::kfdNode(1));
  CHECK(differences(whole, detect(machine).out) ==
        "driver: GPU 0000:23:00.0 is on the bus, but no driver describes it\n");
  machine.remove(machine.directoryOf("0000:21:00.0"));
  const auto lacking = replaced(replaced(detect(machine).out, "mlx5_2", "mlx5_1"), "mlx5_3", "mlx5_2");
  CHECK(differences(whole, lacking) ==
        "missing: switch 0000:21:00.0 is missing, with GPU 0000:23:00.0 and NIC 0000:24:00.0 (mlx5_1) | "
        "mlx5_2 is now called mlx5_1 | mlx5_3 is now called mlx5_2\n");
  CHECK_THAT(differences(lacking, whole), says("added: switch 0000:21:00.0 is added"));
  CHECK(differences(whole, lacking, {.ignored = {DifferenceKind::Missing}}).empty());
}

TEST_CASE("a link from a GPU to itself is not counted, as in the views", "[diff]") {
  FakeMachine machine;
  machine.addNode();
  const auto whole = detect(machine).out;
  const auto withLinkTo = [&](const std::string& target) {
    auto text = whole;
    const auto firstLink = text.find("<xgmi", text.find(R"(busid="0000:23:00.0")"));
    return text.insert(firstLink, R"(<xgmi target=")" + target + R"(" count="1" tclass="0x120000"/>)");
  };
  CHECK(differences(whole, withLinkTo("0000:23:00.0")).empty());
  CHECK_THAT(differences(whole, withLinkTo("0000:13:00.0")), says("XGMI"));
}

TEST_CASE("other bus ids are matched by structure, which hides no NUMA swap", "[diff]") {
  const auto node = sourceFile("share/examples/node.xml");
  const auto renumbered = replacedAll(node, "\"0000:", "\"0007:");
  CHECK_THAT(differences(node, renumbered),
             says("by structure\nnote busids: the bus ids of 8 devices have shifted"));
  const auto shifted =
      replaced(replaced(replaced(run("trim - --nics ^mlx5_0", renumbered).out, "mlx5_1", "mlx5_0"), "mlx5_2",
                        "mlx5_1"),
               "mlx5_3", "mlx5_2");
  CHECK_THAT(differences(node, shifted),
             says("by structure\nmissing: NIC 0000:14:00.0 (mlx5_0) is missing") && !says("moved"));
  const auto swapped =
      replaced(replaced(replaced(renumbered, "numaid=\"0\"", "numaid=\"x\""), "numaid=\"1\"", "numaid=\"0\""),
               "numaid=\"x\"", "numaid=\"1\"");
  CHECK_THAT(differences(node, swapped), says("numa: switch 0007:11:00.0 is on NUMA node 1 instead of 0"));
  CHECK(differences(node, run("trim - --gpus 0,1,3", renumbered).out) ==
        "by structure\nmissing: GPU 0000:33:00.0 is missing\n");
}

TEST_CASE("explain knows the kinds of difference", "[diff]") {
  CHECK_THAT(run("explain firmware").out, says("a kind of difference") && says("--ignore firmware"));
}

}  // namespace
}  // namespace topo::test
