#include <fmt/format.h>

#include "support/run.hpp"

#include "support/patient.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

/// A node on RoCE, where mlx5_N has the address 10.77.N.9/24.
struct RoceNode : Patient {
  RoceNode() {
    std::string routes = "Iface\tDestination\tGateway\tFlags\tRefCnt\tUse\tMetric\tMask\n";
    for (int port = 0; port < 4; ++port) {
      const auto name = fmt::format("mlx5_{}", port);
      setPort(name, "link_layer", "Ethernet");
      for (int index = 0; index < 16; ++index) setGid(port, index, "0000:0000:0000:0000:0000:0000:0000:0000");
      for (const int index : {0, 1})
        setGid(port, index, fmt::format("fe80:0000:0000:0000:3a68:ddff:fe03:1c0{}", port));
      for (const int index : {2, 3}) setGid(port, index, addressOf(port));
      setMtu(port, 9000);
      routes += fmt::format("ib{0}\t000{0}4D0A\t00000000\t0001\t0\t0\t0\t00FFFFFF\n", port);
    }
    write("proc/net/route", routes);
  }

  static std::string addressOf(int port) {
    return fmt::format("0000:0000:0000:0000:0000:ffff:0a4d:0{}09", port);
  }

  void setGid(int port, int index, const std::string& address) const {
    setPort(fmt::format("mlx5_{}", port), fmt::format("gids/{}", index), address);
    setPort(fmt::format("mlx5_{}", port), fmt::format("gid_attrs/types/{}", index),
            index % 2 == 0 ? "IB/RoCE v1" : "RoCE v2");
  }
  void dropAddress(int port) const {
    for (const int index : {2, 3}) setGid(port, index, "0000:0000:0000:0000:0000:0000:0000:0000");
  }
  void setMtu(int port, int mtu) const {
    write(fmt::format("sys/class/net/ib{}/mtu", port), std::to_string(mtu));
  }
};

TEST_CASE("a port's addresses are in the inventory, and none in an anonymized node", "[health]") {
  const RoceNode node;
  node.setPort("mlx5_0", "link_layer", "InfiniBand");
  const auto nics = detect(node, "-f inventory").json()["nics"];
  CHECK(nics[0]["ports"][0]["port_guid"] == "0x3a68ddfffe031c00");
  const auto& port = nics[1]["ports"][0];
  CHECK(nlohmann::json::array(
            {port["interface"], port["mtu"], port["subnet"], port["gid_index"], port["gids"][3]["address"]})
            .dump() == R"(["ib1",9000,"10.77.1.0/24",3,"10.77.1.9"])");
  for (const std::string masking : {"snapshot . --anonymize", "dump . -f inventory --anonymize"}) {
    const auto masked = shell("topo " + masking, node.root()).out;
    for (const char* secret : {"10.77", "0a4d", "4D0A", "3a68", "1c01"}) CHECK_THAT(masked, !says(secret));
    const auto kept = run("dump - -f inventory", masked).json()["nics"];
    CHECK(kept[1]["ports"][0]["gid_index"] == 3);
    CHECK(kept[1]["ports"][0]["subnet"] != kept[2]["ports"][0]["subnet"]);
  }
}

TEST_CASE("a port without a routable GID", "[health]") {
  const RoceNode node;
  node.check(Exit::Clean, "--strict");
  node.dropAddress(1);
  CHECK(node.findings("no-routable-gid") == "error: port mlx5_1 has no routable GID, unlike its peers\n");
  for (const int port : {0, 2, 3}) node.dropAddress(port);
  CHECK(node.findings("no-routable-gid") ==
        "warning: mlx5_0, mlx5_1, mlx5_2 and mlx5_3 have no routable GID\n");
}

TEST_CASE("an MTU or a GID index unlike those of peers, on the host and in the fleet", "[health]") {
  const RoceNode node;
  for (const std::string host : {"a", "b", "c"})
    node.write("hosts/" + host + ".json",
               replacedAll(detect(node, "-f inventory --name " + host).out, "10.77.",
                           "10.7" + std::to_string(host[0] - 'a') + "."));
  node.setMtu(0, 4200);
  node.setMtu(2, 1500);
  node.dropAddress(1);
  node.setGid(1, 11, RoceNode::addressOf(1));
  CHECK(node.findings("unlike-peers") ==
        "warning: port mlx5_2 has MTU 1500 where its peers have 9000\n"
        "warning: port mlx5_1 has GID index 11 where its peers have 3\nnote: port mlx5_0 has MTU 4200 where "
        "its peers have 9000\n");
  shell("topo check --strict hosts", node.root());
  for (int port = 0; port < 4; ++port) node.setMtu(port, 1500);
  node.write("hosts/d.json", detect(node, "-f inventory --name d").out);
  CHECK_THAT(shell(Exit::Findings, "topo check --strict hosts", node.root()).out,
             says("d: warning: the MTU of port mlx5_0") && says("is 1500 instead of 9000"));
}

TEST_CASE("settings that name a GID or an interface that the node lacks", "[health]") {
  const RoceNode node;
  const auto findingsUnder = [&](const std::string& line) {
    node.write("etc/rccl.conf", line + '\n');
    CHECK(shell("topo snapshot . --anonymize | topo check - | grep -c unusable || true", node.root()).out ==
          shell("topo check . | grep -c unusable || true", node.root()).out);
    return node.findings("setting-unusable");
  };
  for (const char* sound :
       {"NCCL_IB_GID_INDEX=3", "NCCL_IB_GID_INDEX=-1", "NCCL_SOCKET_IFNAME=eth,ib", "NCCL_SOCKET_IFNAME=^lo"})
    CHECK(findingsUnder(sound).empty());
  CHECK_THAT(findingsUnder("NCCL_IB_GID_INDEX=1"),
             says("warning: NCCL_IB_GID_INDEX=1 from /etc/rccl.conf:1 picks a link-local GID"));
  CHECK_THAT(findingsUnder("NCCL_IB_GID_INDEX=2"), says("warning: ") && says("RoCE v1"));
  CHECK_THAT(findingsUnder("NCCL_IB_GID_INDEX=5"), says("error: ") && says("picks no GID on mlx5_0"));
  CHECK_THAT(findingsUnder("NCCL_SOCKET_IFNAME==ib"),
             says("error: ") && says("matches no interface that is up"));
}

TEST_CASE("an address that two ports have, on one host or on two", "[health]") {
  const RoceNode node;
  const auto inventory = detect(node, "-f inventory").out;
  const auto checkHostsWith = [&](const std::string& networks, Exit exit) {
    for (std::size_t host = 0; host < networks.size(); ++host)
      node.write(fmt::format("hosts/n{}.json", host),
                 replacedAll(inventory, "10.77.", fmt::format("10.{}.", networks[host])));
    return shell(exit, "topo check --strict hosts", node.root()).out;
  };
  CHECK_THAT(checkHostsWith("12341", Exit::Findings),
             says("n[0,4]: warning: these hosts share the RoCE addresses 10.1.0.9,") &&
                 says("3 healthy; 2 degraded"));
  CHECK_THAT(checkHostsWith("11111", Exit::Clean), says("5 healthy"));
  for (const int index : {2, 3}) node.setGid(2, index, RoceNode::addressOf(1));
  CHECK(node.findings("address-repeated") == "error: port mlx5_2 has the address 10.77.1.9, as mlx5_1 has\n");
}

}  // namespace
}  // namespace topo::test
