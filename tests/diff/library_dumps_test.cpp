#include "support/patient.hpp"
#include "support/text.hpp"

#include <fmt/ranges.h>

namespace topo::test {
namespace {

/// One GPU, and these PCI functions beside it. A library's dump states `gdr` on the GPU.
std::string nodeWithNics(const std::string& nics, bool isDump) {
  return fmt::format(R"(<system version="1"><cpu numaid="0" arch="arm64">
    <pci busid="0000:10:00.0" class="0x030200"><gpu dev="0" sm="90"{}/></pci>{}</cpu>{}</system>)",
                     isDump ? " gdr=\"1\"" : "", nics, isDump ? "" : R"(<cpu numaid="1" arch="arm64"/>)");
}

std::string nicWithNets(const std::string& id, const std::vector<std::string>& nets) {
  return fmt::format(R"(<pci busid="0000:{}" class="0x020700"><nic><net {}/></nic></pci>)", id,
                     fmt::join(nets, "/><net "));
}

const std::string kFirstPort = R"(name="mlx5_0" speed="200000" port="1")";
const std::string kSecondPort = R"(name="mlx5_1" speed="200000" port="2")";
const std::string kDetectedCard = nodeWithNics(
    nicWithNets("20:00.0", {kFirstPort}) + nicWithNets("20:00.1", {replaced(kSecondPort, "\"2\"", "\"1\"")}) +
        nicWithNets("30:00.0", {R"(name="eth0" speed="25000" port="0")"}) +
        nicWithNets("40:00.0", {R"(name="mlx5_2" port="1" state="down")"}),
    false);

std::string diffOfFiles(Exit demanded, const std::string& one, const std::string& other) {
  const Scratch folder;
  return run(demanded, "diff " + folder.write("one.xml", one) + ' ' + folder.write("other.xml", other)).out;
}

TEST_CASE("a library's dump shows the hardware that detect does, however it lists a card", "[diff]") {
  const std::vector<std::string> dumps{
      nodeWithNics(nicWithNets("20:00.0", {kFirstPort, kSecondPort}), true),
      nodeWithNics(nicWithNets("20:00.0", {R"(name="mlx5_0+mlx5_1" speed="400000" port="1")"}), true),
      nodeWithNics(nicWithNets("20:00.0", {kFirstPort, R"(name="mlx5_0+mlx5_1" speed="400000" port="1")"}),
                   true),
      nodeWithNics(nicWithNets("20:00.0", {kFirstPort}) + nicWithNets("20:00.1", {kSecondPort}), true)};
  for (const auto& dump : dumps) {
    diffOfFiles(Exit::Clean, kDetectedCard, dump);
    diffOfFiles(Exit::Clean, dump, kDetectedCard);
    for (const auto& other : dumps) diffOfFiles(Exit::Clean, dump, other);
  }
  // NCCL 2.22 keeps the name of a file that it was given, and adds no hash.
  diffOfFiles(Exit::Clean, kDetectedCard, replaced(dumps[1], "<system ", "<system name=\"n1\" "));
}

TEST_CASE("a guest's NICs are not missing where the library lists them on the host bridge", "[diff]") {
  diffOfFiles(
      Exit::Clean,
      nodeWithNics(nicWithNets("00:07.0", {kFirstPort}) + nicWithNets("00:08.0", {kSecondPort}), false),
      nodeWithNics(nicWithNets("00:00.0", {kFirstPort, kSecondPort}), true));
}

TEST_CASE("a port that a dump lacks, or has slow, still shows", "[diff]") {
  CHECK_THAT(
      diffOfFiles(Exit::Findings, kDetectedCard, nodeWithNics(nicWithNets("20:00.0", {kFirstPort}), true)),
      says("NIC 0000:20:00.1 (mlx5_1) is missing") && !says("eth0"));
  CHECK_THAT(
      diffOfFiles(Exit::Findings, kDetectedCard,
                  nodeWithNics(
                      nicWithNets("20:00.0", {kFirstPort, replaced(kSecondPort, "200000", "100000")}), true)),
      says("port mlx5_1 runs at 100 Gb/s"));
}

}  // namespace
}  // namespace topo::test
