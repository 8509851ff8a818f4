#include "support/fabric_reports.hpp"

namespace topo::test {
namespace {

TEST_CASE("a switch's description stays text in every view of a network", "[render]") {
  FakeFabric fabric;
  fabric.unplug("leaf0-0");
  const Scratch folder;
  folder.write("fabric.txt", replacedAll(fabric.dump(), "leaf0-0", "</text><script>&\x07\xff"));
  shell("topo network fabric.txt -f svg | xmllint --noout -", folder.root());
  CHECK_THAT(shell("topo network fabric.txt -f svg", folder.root()).out, says("&lt;script&gt;&amp;"));
  CHECK_THAT(shell("topo network fabric.txt", folder.root()).out, !says("\x07"));
  CHECK(rulesIn(shell("topo network fabric.txt -f json", folder.root()).json()) ==
        "warning network-few-uplinks\n");
}

}  // namespace
}  // namespace topo::test
