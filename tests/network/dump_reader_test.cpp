#include "support/fabric_reports.hpp"

namespace topo::test {
namespace {

TEST_CASE("a dump gives the same report however it was saved", "[network]") {
  FakeFabric fabric;
  fabric.exchange("gpu03 mlx5_1", "gpu03 mlx5_2");
  const auto clean = fabric.dump();
  const auto saved =
      GENERATE_REF(replacedAll(clean, "\n", "\r\n"), replacedAll(clean, "\n", "\r"),
                   replacedAll(clean, "\t", ""), replacedAll(clean, "\t", "   "), "\xef\xbb\xbf" + clean,
                   replacedAll(clean, "4xHDR", "4xHDR s=4 w=2 v=4"), replacedAll(clean, "[21]", "[21](21)"),
                   "Last login: today\n\x1b[32madmin@ufm\x1b[0m:~$ sudo ibnetdiscover\n" + clean +
                       "[1]+ Done sleep 1\nadmin@ufm:~$ \n");
  CHECK(run("network - -f json", saved).json() == reportOn(fabric));
}

TEST_CASE("a dump that is cut short says so, wherever the cut is", "[network]") {
  const auto whole = FakeFabric({.groups = 1, .hostsPerGroup = 3, .ports = 2}).dump();
  for (auto size = whole.find("[1]") + 20; size + 20 < whole.size(); size += 173)
    CHECK_THAT(run(Exit::Trouble, "network -", whole.substr(0, size)).err, says("cut short"));
}

TEST_CASE("a port with two cables is refused with both lines", "[network]") {
  FakeFabric fabric({.groups = 1, .hostsPerGroup = 2, .ports = 1});
  fabric.cableOf("gpu02 mlx5_0").farPort = 1;
  CHECK_THAT(run(Exit::Trouble, "network -", fabric.dump()).err,
             says(":15: line 9 cables one of these two ports otherwise"));
}

TEST_CASE("the list of ports is read, and a port without a cable is no link", "[network]") {
  const auto report =
      run("network - -f json",
          "CA 4 1 0x0000000000000b01 4x HDR - SW 2 7 0x0000000000000a00 ( 'n1 mlx5_0' - 'it's - a leaf' )\n"
          "SW 2 7 0x0000000000000a00 4x HDR - CA 4 1 0x0000000000000b01 ( 'it's - a leaf' - 'n1 mlx5_0' )\n"
          "SW 2 8 0x0000000000000a00 4x SDR                                    'it's - a leaf'\n")
          .json();
  CHECK(report["counts"]["links"] == 1);
  CHECK(report["groups"].dump() == R"([{"hosts":["n1"],"leaves":["it's - a leaf"],"name":"g0"}])");
}

TEST_CASE("another form is named, with the command for the right one", "[network]") {
  const auto [text, wanted] = GENERATE(table<std::string, std::string>(
      {{"0x01 \" leaf\" 1 1[  ] ==( 4X 53.125 Gbps Active/ LinkUp)==> 0x02 4 1[  ] \"n1\" ( )\n",
        "iblinkinfo"},
       {"Ca\t : 0x0c42a10300000100 ports 1 devid 0x101b vendid 0x2c9 \"n1 mlx5_0\"\n", "a list of nodes"},
       {"lldp.eth0.via=LLDP\nlldp.eth0.chassis.mac=02:00:00:00:00:01\n", "`lldpctl -f json0`"},
       {"ibwarn: [7] mad_rpc_open_port: can't open UMAD port ((null):0)\n", "without root"}}));
  CHECK_THAT(run(Exit::Trouble, "network -", text).err, says(wanted));
  CHECK_THAT(run(Exit::Trouble, "network " + kExampleFolder + "node.xml").err,
             says("a node does not show its cables"));
}

TEST_CASE("two dumps of one subnet count once", "[network]") {
  const Scratch folder;
  folder.write("a.txt", FakeFabric().dump());
  folder.write("b.txt", FakeFabric().dump());
  CHECK(shell("topo network a.txt b.txt -f json", folder.root()).json() == reportOn({}));
}

}  // namespace
}  // namespace topo::test
