#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "support/catch.hpp"
#include "support/elements.hpp"
#include "support/inventories.hpp"
#include "support/text.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/inventory/slow_links.hpp"

namespace topo::test {
namespace {

std::string pciAt(int bus, const std::string& classCode, const std::string& link,
                  const std::string& inside = "") {
  return fmt::format(
      R"(<pci busid="0000:{:02x}:00.0" class="{}" link_speed="Gen{}" link_width="{}">{}</pci>)", bus,
      classCode, link[0], link.substr(2), inside);
}

std::string slowLinksIn(const std::string& devices) {
  constexpr std::array kReasons{"maximum", "peers", "behind", "port", "emulated"};
  const auto node = inventoryIn(nodeWith(devices));
  std::string text;
  for (const auto& slow : findSlowLinks(node))
    text += fmt::format("{:x} {}{};", slow.device->id->bus,
                        kReasons.at(static_cast<std::size_t>(slow.reason)), slow.mayBeIdle ? " idle" : "");
  return text;
}

TEST_CASE("a link is slow beside its maximum, its peers or what lies behind it", "[inventory]") {
  const auto gpu = [](int bus, const std::string& link) { return pciAt(bus, "0x030200", link); };
  const auto under = [](const std::string& link, const std::string& inside) {
    return pciAt(9, "0x060400", link, inside);
  };
  CHECK(slowLinksIn(gpu(1, "5x16") + gpu(2, "5x4") + gpu(3, "5x16")) == "2 peers;");
  CHECK(slowLinksIn(gpu(1, "5x16") + gpu(2, "3x16")) == "2 peers idle;");
  CHECK(slowLinksIn(replaced(gpu(1, "5x16"), "link_width", "current_link_width='8' link_width")) ==
        "1 maximum;");
  CHECK(slowLinksIn(under("4x16", gpu(1, "5x16"))).empty());
  CHECK(slowLinksIn(under("3x16", gpu(1, "5x16"))) == "9 behind;");
  CHECK(slowLinksIn(under("1x1", gpu(1, "1x1"))) == "9 emulated;1 emulated;");
  CHECK(slowLinksIn(under("4x8", gpu(1, "4x16")) + pciAt(8, "0x060400", "4x16", gpu(2, "4x16"))) ==
        "9 peers;");
}

TEST_CASE("a NIC in a smaller slot is slow only if its ports do not fit", "[inventory]") {
  const auto nics = [](const std::string& speed) {
    const auto net = "<nic><net speed='" + speed + "'/></nic>";
    return pciAt(1, "0x020700", "5x16", net) + pciAt(2, "0x020700", "5x8", net);
  };
  CHECK(slowLinksIn(nics("200000")).empty());
  CHECK(slowLinksIn(nics("400000")) == "2 peers;");
}

/// Five GPUs, each linked to every other but for the pairs that `isCut` names.
Inventory meshWithout(bool (*isCut)(int, int)) {
  std::string gpus;
  for (int from = 1; from <= 5; ++from) {
    std::string links;
    for (int to = 1; to <= 5; ++to) {
      if (to != from && !isCut(std::min(from, to), std::max(from, to)))
        links += fmt::format(R"(<xgmi target="0000:0{}:00.0" count="2"/>)", to);
    }
    gpus += pciAt(from, "0x030200", "5x16", "<gpu>" + links + "</gpu>");
  }
  return inventoryIn(nodeWith(gpus));
}

TEST_CASE("a lost link leaves both of its ends short, and is found once", "[inventory]") {
  const auto whole = meshWithout([](int, int) { return false; });
  CHECK(tallyLinks(whole, whole.devices[0]).total() == 8);
  CHECK(findLinkShortfalls(whole).empty());

  const auto cut = meshWithout([](int from, int to) { return from == 2 && to == 4; });
  const auto shortfalls = findLinkShortfalls(cut);
  REQUIRE(shortfalls.size() == 2);
  CHECK(std::tie(shortfalls[0].device->index, shortfalls[0].links, shortfalls[0].usual) ==
        std::tuple(1U, 6, 8));
  CHECK(findMissingLinks(cut, shortfalls) == std::vector{std::pair(&cut.devices[1], &cut.devices[3])});

  const auto alone = meshWithout([](int, int to) { return to == 5; });
  CHECK(findMissingLinks(alone, findLinkShortfalls(alone)).size() == 4);
}

}  // namespace
}  // namespace topo::test
