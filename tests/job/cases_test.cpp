#include "support/run.hpp"

#include "support/folder_cases.hpp"

namespace topo::test {
namespace {

TEST_CASE("each host has its own tree, in every release and in an NVLink domain", "[job]") {
  checkCases(
      "log",
      {{"gin-and-rma",
        "log 2.30.7.log --strict",
        Exit::Findings,
        {"n2 differs from the other hosts"},
        {"the hosts' trees"}},
       {"nvlink-domain-tree",
        "log second-tray.log --strict",
        Exit::Findings,
        {"node02 differs", "has 17 NVLinks", "NVLink joins the hosts"},
        {"on node[01-02]"}},
       {"nvlink-domain-tree",
        "log first-tray.log --strict",
        Exit::Findings,
        {"node01 differs"},
        {"node02 differs"}},
       {"nvlink-domain-tree",
        "log second-tray.log -f tree --host node02",
        Exit::Clean,
        {"0000:33:00.0  Gen5 x16  17 NVLinks"}},
       {"nvlink-domains", "log job.log", Exit::Clean, {"2 NVLink domains: node[01,03] and node[02,04]"}}});
}

TEST_CASE("a fleet's NVLink domains are listed", "[job]") {
  checkCases("log", {{"nvlink-domains",
                      "diff trays --strict",
                      Exit::Clean,
                      {"2 NVLink domains\n  tray[1-3]: 3 hosts\n  tray4: 1 host\n"}}});
}

TEST_CASE("the cause of a slow transport is named in each release's wording", "[job]") {
  checkCases(
      "log",
      {{"causes", "log net-socket.log", Exit::Clean, {"NCCL_NET is probably Socket"}},
       {"causes", "log no-verbs.log", Exit::Clean, {"libibverbs is missing"}},
       {"causes", "log ofi-no-gdr.log", Exit::Clean, {"the network plugin offers no GPUDirect"}},
       {"causes", "log p2p-disable.log", Exit::Clean, {"NCCL_P2P_DISABLE=1"}},
       {"causes", "log rccl-channels.log", Exit::Clean, {"Channels    32"}},
       {"tcp-as-rdma", "log ofi-tcp.log", Exit::Clean, {"8 over sockets", "its tcp provider"}, {"by RDMA"}},
       {"tcp-as-rdma", "log fastsocket.log", Exit::Clean, {"FastSocket sends over TCP"}, {"by RDMA"}},
       {"summary-slips", "log merged.log", Exit::Clean, {"3 devices of 6 ports (RoCE)"}},
       {"summary-slips", "log one-rank.log", Exit::Clean, {}, {"GB/s"}}});
}

}  // namespace
}  // namespace topo::test
