#include <fmt/format.h>

#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

std::string pathOf(const std::string& xml, const std::string& from, const std::string& to,
                   const std::string& arguments = "") {
  const auto table = run("dump - -f paths " + arguments, xml).out;
  const auto label = fmt::format("\n0000:{}:00.0\t{}\t", from, to.size() == 2 ? "0000:" + to + ":00.0" : to);
  const auto start = table.find(label);
  return start == std::string::npos
             ? "none"
             : table.substr(start + label.size(), table.find('\n', start + 1) - start - label.size());
}

std::string gpuAt(const std::string& bus, int dev, const std::string& inside = "") {
  return fmt::format(
      R"(<pci busid="0000:{0}:00.0" class="0x030200" link_speed="32 GT/s" link_width="16"><gpu dev="{1}" sm="80" rank="{1}" gdr="1">{2}</gpu></pci>)",
      bus, dev, inside);
}

std::string linkTo(const std::string& bus, const std::string& tclass = "0x030200") {
  return fmt::format(R"(<nvlink target="0000:{}:00.0" count="1" tclass="{}"/>)", bus, tclass);
}

TEST_CASE("link rates follow the GPU and the release", "[fabric]") {
  CHECK(pathOf(kNcclFile, "1a", "1b") == "NVL\t123.6");
  CHECK(pathOf(kNcclFile, "1a", "mlx5_0") == "PIX\t48");
  CHECK(pathOf(replacedAll(kNcclFile, "sm=\"90\"", "sm=\"86\""), "1a", "1b") == "NVL\t72");
  CHECK(pathOf(kRcclFile, "1a", "1b") == "XGMI\t288");
  const auto newer = replacedAll(kRcclFile, "gfx942", "gfx950");
  CHECK(pathOf(newer, "1a", "1b", "--for rccl-2.21.5") == "XGMI\t144");
  CHECK(pathOf(newer, "1a", "1b", "--for rccl-2.26") == "XGMI\t288");
  const auto far = farNode(kNcclFile, gpuAt("80", 2));
  CHECK(pathOf(far, "80", "mlx5_0") == "SYS\t22");
  CHECK(pathOf(far, "80", "mlx5_0", "--for nccl-2.25") == "SYS\t10");
}

TEST_CASE("a GPU relays once, and not across an NVSwitch", "[fabric]") {
  const auto chain = gpuAt("80", 2, linkTo("81")) + gpuAt("81", 3, linkTo("80") + linkTo("82")) +
                     gpuAt("82", 4, linkTo("81") + linkTo("83")) + gpuAt("83", 5, linkTo("82"));
  CHECK(pathOf(farNode(kNcclFile, chain), "80", "82") == "NVB\t20");
  CHECK(pathOf(farNode(kNcclFile, chain), "80", "83") == "PHB\t48");
  CHECK(pathOf(farNode(kNcclFile, chain), "80", "82", "--for nccl-2.29") == "PHB\t48");
  CHECK(pathOf(farNode(kNcclFile,
                       gpuAt("80", 2, linkTo("c0", "0x068000")) + gpuAt("81", 3, linkTo("c1", "0x068000"))),
               "80", "81") == "NVL\t20");
}

TEST_CASE("a Broadcom switch absorbs its lower level, and a pcilink joins two", "[fabric]") {
  const auto chip = [](const char* bus, const char* level, const std::string& inside) {
    return fmt::format(
        R"(<pci busid="0000:{}:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="{}" link_speed="8 GT/s" link_width="4">{}</pci>)",
        bus, level, inside);
  };
  const auto nested =
      farNode(kNcclFile, chip("70", "0x0072", chip("71", "0x100b", gpuAt("80", 2)) + gpuAt("81", 3)));
  CHECK(pathOf(nested, "80", "81") == "PIX\t48");
  CHECK(pathOf(nested, "80", "81", "--for nccl-2.19") == "PXB\t3");
  const auto halves =
      farNode(kNcclFile, chip("70", "0", gpuAt("80", 2) + "<pcilink target=\"0000:71:00.0\"/>") +
                             chip("71", "0", gpuAt("81", 3) + "<pcilink target=\"0000:70:00.0\"/>"));
  CHECK(pathOf(halves, "80", "81") == "PXB\t48");
  CHECK(pathOf(halves, "80", "81", "--for nccl-2.21") == "PHB\t3");
}

TEST_CASE("policy is a step of its own", "[fabric]") {
  const auto withoutGdr = replaced(kNcclFile, "0xa1\" gdr=\"1", "0xa1\" gdr=\"0");
  CHECK(pathOf(withoutGdr, "1a", "mlx5_0") == "PIX\t48");
  CHECK(pathOf(withoutGdr, "1a", "mlx5_0", "--policy") == "PHB\t48");
  const auto linked =
      replaced(farNode(kNcclFile, gpuAt("80", 2, linkTo("1a"))), "</gpu>", linkTo("80") + "</gpu>");
  CHECK(pathOf(linked, "80", "mlx5_0", "--policy") == "PXN\t20.6");
  const auto grace = farNode(
      kNcclFile, gpuAt("80", 2, R"(<c2c bw="44712" count="10"/>)") +
                     R"(<pci busid="0000:90:00.0" class="0x020700" link_speed="32 GT/s" link_width="16"/>)");
  CHECK(pathOf(grace, "80", "90") == "PHB\t48");
  CHECK(pathOf(grace, "80", "90", "--policy") == "P2C\t48");
  run(Exit::Trouble, "dump - --policy", kNcclFile);
}

TEST_CASE("settings move the levels, and a faster net replaces a slow path", "[fabric]") {
  CHECK(pathOf(kNcclFile, "1a", "1b", "--policy --env NCCL_P2P_DISABLE=1") == "PHB\t48");
  CHECK(pathOf(kNcclFile, "1a", "mlx5_0", "--policy --env NCCL_NET_GDR_LEVEL=LOC") == "PHB\t48");
  const auto slow = replacedAll(kNcclFile, "count=\"6\"", "count=\"1\"");
  CHECK(pathOf(slow, "1a", "1b", "--policy") == "NET\t20.6");
  CHECK(pathOf(slow, "1a", "1b", "--policy --env NCCL_NET_DISABLE_INTRA=1") == "NVL\t20.6");
}

TEST_CASE("templates and refused files are still shown", "[fabric]") {
  const auto bare = run("trim - --template", kNcclFile).out;
  CHECK(pathOf(bare, "1a", "1c") == "PIX\t48");
  CHECK(run("dump - -f matrix", replacedAll(bare, " arch=\"x86_64\"", "")).err.empty());
  CHECK_THAT(run("dump - -f tree", replaced(kNcclFile, "000000ff", "0-7")).err, says("would misread this"));
  const auto oneWay =
      replaced(kNcclFile, R"(<nvlink target="0000:1a:00.0" count="6" tclass="0x030200"/>)", "");
  CHECK(pathOf(oneWay, "1a", "mlx5_0") == "PIX\t48");
  CHECK_THAT(run("dump - -f matrix", oneWay).err, says("<stdin>:6: ") && says("would not load this"));
}

}  // namespace
}  // namespace topo::test
